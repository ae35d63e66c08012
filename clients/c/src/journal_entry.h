/* A call that is kept for later: its bytes, and what it sets. */
#ifndef SCAST_JOURNAL_ENTRY_H
#define SCAST_JOURNAL_ENTRY_H

#include "message.h"

typedef enum {
    SCAST_QUERIES, /* changes nothing */
    SCAST_CREATES, /* replaces all of its target */
    SCAST_SETS,    /* overwrites its keys */
    SCAST_EDITS,   /* builds on what is there, as `append` does */
    SCAST_REMOVES, /* takes its target away */
    SCAST_CLEARS,  /* takes away every target that starts like its own */
} scast_effect;

/* A target is one of these, and then an id or a method's name. */
enum { SCAST_OBJECT = 'o', SCAST_TEXTURE = 't', SCAST_CONTROL = 'c', SCAST_SETTING = 's' };

/* Keys are hashes of names. To unset one has another name than to set it. */
typedef struct {
    uint64_t name;  /* a later entry that has set this outdates it... */
    uint64_t exact; /* ...or this, which adds how it is set: which rows, or by animation */
    uint64_t slot;  /* which column it is, or which limit of a control; 0 for any other key */
    uint64_t form;  /* what it puts in that slot, but for the values */
} scast_key;

typedef struct scast_entry {
    struct scast_entry *previous, *next; /* in its list */
    struct scast_entry *older, *newer;   /* of its target; `newer` only during a pass */
    struct scast_entry *spare;
    char *bytes; /* a whole request */
    size_t size, capacity;
    const char *method;
    scast_effect effect;
    char target[260];
    uint64_t texture; /* the hash of the target that its style names, or 0 */
    int64_t rows;     /* the count that it gives its object; SCAST_SAME_ROWS, or SCAST_OTHER_ROWS */
    bool partial;     /* it needs its object's rows and columns as they are */
    bool some_rows;   /* its columns are not whole */
    bool resizes, recolumns; /* later entries may need the rows, or the slots, that it leaves */
    bool sweeps_columns;     /* it takes away columns that it does not name */
    bool drops_data;
    bool names_data; /* its style needs columns of `data` */
    bool loops, sets_range;
    bool quiet; /* its refusal is not reported */
    size_t key_count;
    scast_key keys[];
} scast_entry;

enum { SCAST_SAME_ROWS = -1, SCAST_OTHER_ROWS = -2 };

uint64_t scast_hash(const void *bytes, size_t size, uint64_t before);

/* Both give NULL without memory. The first takes its buffer from `spares` if one there fits. */
scast_entry *scast_entry_copy(const scast_message *message, scast_entry **spares);
scast_entry *scast_entry_make(const char *method, msgpack_object args);
/* Frees it, or keeps a large one in `spares`, which may be NULL, to spare new pages' faults. */
void scast_entry_release(scast_entry *entry, scast_entry **spares);

#endif
