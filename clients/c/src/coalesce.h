/* Which of one target's calls the later ones make redundant. */
#ifndef SCAST_COALESCE_H
#define SCAST_COALESCE_H

#include "journal_entry.h"

enum { SCAST_MOST_COLUMNS = 24, SCAST_MOST_COVERED = 256 };

/* What a target's calls so far tell of its rows and columns. */
typedef struct {
    int64_t rows; /* SCAST_OTHER_ROWS if not known */
    size_t count;
    struct {
        uint64_t slot, form;
    } columns[SCAST_MOST_COLUMNS];
} scast_shape;

/* Takes in the next call, and marks whether it may resize or recolumn the target. */
void scast_shape_note(scast_shape *shape, scast_entry *entry);

/* The keys that later entries set. */
typedef struct {
    size_t count;
    uint64_t keys[SCAST_MOST_COVERED];
} scast_key_set;

/* A pass over a target's entries, from the newest. */
typedef struct {
    scast_key_set later;
    scast_key_set near; /* by those up to the first that may build on any key */
    scast_entry *kept;
} scast_pass;

typedef enum {
    SCAST_REDUNDANT,
    SCAST_HISTORY, /* it is one of a kind that can pile up */
    SCAST_CURRENT,
} scast_verdict;

void scast_pass_init(scast_pass *pass);
/* The newest always stays, even if it sets nothing. */
scast_verdict scast_pass_judge(scast_pass *pass, const scast_entry *entry);
void scast_pass_keep(scast_pass *pass, scast_entry *entry);

#endif
