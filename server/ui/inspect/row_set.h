// Some rows of one object, which are found again by their keys as the object changes.
#pragma once

#include "server/scene/key_index.h"
#include "server/scene/scene.h"

// Zeroed, it is empty.
typedef struct RowSet {
    const Text *id;
    size_t count;
    const size_t *chosen; // as they were numbered at first
    size_t object_rows;   // then
    KeyColumn keys;       // the whole column then; it has no rows if the object had no key
    const size_t *rows;   // as of the last row_set_find(); NO_ROW for one that has gone
    uint64_t found_in;    // a hash of the keys that it was given
} RowSet;

// Takes over `rows`, a reference-counted block. False, and it is empty, when memory runs out.
bool row_set_init(RowSet *set, const Sprites *sprites, const size_t *rows, size_t count);
void row_set_finish(RowSet *set);
// Brings `rows` up to date, and returns their object. NULL if they cannot be told any more, as when
// an object with no key has lost rows.
Node *row_set_find(RowSet *set, Scene *scene);
