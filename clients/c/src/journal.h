/* Calls in order, less those that later ones make redundant. So it grows with the scene, and not
 * with time. It is both what waits for a busy connection, and what restores a scene on a new
 * server. */
#ifndef SCAST_JOURNAL_H
#define SCAST_JOURNAL_H

#include "journal_entry.h"

typedef struct {
    scast_entry *first, *last;
} scast_list;

/* Zeroed, it is empty. */
typedef struct {
    scast_list entries;
    size_t size;   /* about the memory that they take */
    void *targets; /* a tree of search.h */
    bool whole;    /* it starts from nothing, so it keeps no call about what it has not made */
    bool raw, coalesced;  /* it holds entries that were added without `coalesce`, and with it */
    size_t lost;          /* calls that were needed, and given up for room */
    scast_entry **spares; /* or NULL */
} scast_journal;

void scast_list_append(scast_list *list, scast_entry *entry);
void scast_list_remove(scast_list *list, scast_entry *entry);
/* Removes the first. NULL if there is none. */
scast_entry *scast_list_take(scast_list *list);

/* Takes the entry over. Unless it may `coalesce`, nothing is left out yet. */
void scast_journal_add(scast_journal *journal, scast_entry *entry, bool coalesce);
/* Moves all its entries to the end of `list`. */
void scast_journal_drain(scast_journal *journal, scast_list *list);

/* Whether an object's edits have come to outweigh it. It is not said again until they double. */
bool scast_journal_wants_copy(scast_journal *journal, const char *target);
/* Puts an object, as `get` gave it, in place of its calls, unless that takes over `most` bytes. */
void scast_journal_take_copy(scast_journal *journal, const char *target, msgpack_object copy,
                             size_t most);

#endif
