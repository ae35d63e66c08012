#include "fortran_args.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_READ = 64 << 20 };

typedef struct value {
    struct value *older, *newer;
    int64_t ticket;
    size_t size;
    int64_t words[];
} value;

typedef struct list {
    value *oldest, *newest;
    size_t size;
} list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static list unread, already_read;
static int64_t last_ticket;

static void append(list *to, value *item) {
    item->older = to->newest;
    item->newer = NULL;
    *(to->newest ? &to->newest->newer : &to->oldest) = item;
    to->newest = item;
    to->size += item->size;
}

static value *detach(list *from, value *item) {
    *(item == from->oldest ? &from->oldest : &item->older->newer) = item->newer;
    *(item == from->newest ? &from->newest : &item->newer->older) = item->older;
    from->size -= item->size;
    return item;
}

static value *take(list *from, int64_t ticket) {
    for (value *item = from->newest; item; item = item->older)
        if (item->ticket == ticket)
            return detach(from, item);
    return NULL;
}

int64_t scast_private_hold(const int64_t *words, size_t count) {
    value *item = malloc(sizeof *item + count * sizeof *words);
    if (!item)
        return 0;
    item->size = count * sizeof *words;
    memcpy(item->words, words, item->size);
    pthread_mutex_lock(&lock);
    while (already_read.oldest && already_read.size > MOST_READ)
        free(detach(&already_read, already_read.oldest));
    int64_t ticket = item->ticket = ++last_ticket;
    append(&unread, item);
    pthread_mutex_unlock(&lock);
    return ticket;
}

bool scast_private_read(int64_t ticket, int64_t *words) {
    pthread_mutex_lock(&lock);
    value *item = take(&unread, ticket);
    item = item ? item : take(&already_read, ticket);
    if (item) {
        memcpy(words, item->words, item->size);
        append(&already_read, item);
    }
    pthread_mutex_unlock(&lock);
    return item;
}
