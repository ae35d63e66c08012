// Goes through an object's rows in runs, in rising order: all, or those that its index finds near
// some place.
#pragma once

#include "renderer/model/row_index.h"

typedef struct RowWalk {
    size_t row, count; // the present run, of at most RUN_ROWS in one block
    bool enters_block; // it is the first in its block
    size_t total;
    RowList list; // with no items, all rows are walked
    size_t place; // of the next run, in the list or the object
} RowWalk;

static inline RowWalk row_walk(const Sprites *sprites) {
    return (RowWalk){.row = SIZE_MAX, .total = sprites->count};
}

// Before the first run. It may leave out rows whose positions are in a box that fails the test,
// which is given boxes in object space.
void row_walk_narrow(RowWalk *walk, const Sprites *sprites,
                     bool (*test)(const void *context, const Box *box), const void *context);
// False at the end.
bool row_walk_next(RowWalk *walk);
void row_walk_leave_block(RowWalk *walk);

static inline void row_walk_finish(RowWalk *walk) {
    DYN_ARRAY_FINISH(&walk->list);
}
