#include "server/seats/history.h"

#include "base/platform/clock.h"

#define KEPT_SECONDS 1
enum { BYTES_PER_ROW = 16, SHARE_OF_BUDGET = 8 };

#define ENTRY(history, place) (&(history)->ring[((history)->first + (place)) % MOST_REMEMBERED])

void showing_set(Showing *showing, const Showing *from) {
    const Frame *old = showing->frame;
    *showing = from ? *from : (Showing){0};
    mem_retain(showing->frame);
    mem_release(old);
}

static void drop_oldest(History *history) {
    showing_set(&ENTRY(history, 0)->showing, NULL);
    history->bytes -= ENTRY(history, 0)->bytes;
    history->first = (history->first + 1) % MOST_REMEMBERED;
    history->count--;
}

void history_keep_last(History *history, size_t count) {
    while (history->count > count)
        drop_oldest(history);
}

void history_finish(History *history) {
    history_keep_last(history, 0);
}

void history_drop_before(History *history, uint64_t number) {
    while (history->count && ENTRY(history, 0)->showing.number < number)
        drop_oldest(history);
}

static size_t bytes_apart(const Frame *frame, const Frame *next) {
    size_t bytes = frame->objects.count * sizeof(Object);
    for (size_t i = 0; i < frame->objects.count; i++) {
        const Sprites *sprites = frame->objects.items[i].sprites;
        if (i >= next->objects.count || next->objects.items[i].sprites != sprites)
            bytes += sizeof *sprites + sprites->count * BYTES_PER_ROW;
    }
    return bytes;
}

void history_add(History *history, const Showing *showing) {
    if (history->count) {
        size_t last = history->count - 1;
        ENTRY(history, last)->bytes =
            bytes_apart(ENTRY(history, last)->showing.frame, showing->frame);
        history->bytes += ENTRY(history, last)->bytes;
    }
    while (history->count == MOST_REMEMBERED || history->bytes > mem_limit() / SHARE_OF_BUDGET)
        drop_oldest(history);
    size_t place = history->count++;
    showing_set(&ENTRY(history, place)->showing, showing);
    ENTRY(history, place)->time = seconds_now();
    ENTRY(history, place)->bytes = 0;
}

const Showing *history_find(History *history, uint64_t number) {
    history_expire(history);
    for (size_t place = 0; place < history->count; place++)
        if (ENTRY(history, place)->showing.number == number)
            return &ENTRY(history, place)->showing;
    return NULL;
}

double history_expire(History *history) {
    while (history->count) {
        double left =
            history->lasting ? INFINITY : ENTRY(history, 0)->time + KEPT_SECONDS - seconds_now();
        if (left > 0 && !mem_scarce())
            return left;
        drop_oldest(history);
    }
    return INFINITY;
}
