// Copy-on-write for only some blocks of a large object. An edit of a few rows works on that copy
// and then commits it, so that it is atomic at a cost that does not depend on the object's size.
#pragma once

#include "server/scene/row_edit.h"

// The blocks that hold `count` rows from `first` on, which is a multiple of BLOCK_ROWS.
typedef struct BlockRange {
    size_t first, count;
} BlockRange;

// The least one that holds the rows from `first` to `last`.
BlockRange block_range_over(const Sprites *sprites, size_t first, size_t last);
// Row 0 of the copy is the range's first. NULL when memory runs out.
Sprites *block_range_copy(const Sprites *sprites, BlockRange block_range);
// Moves an edited copy's rows and all else into the object, which nothing may share. The copy has
// the same data columns, and another number of rows only if the range was at the end. It is left
// fit only to be released. False, with nothing changed, when memory runs out.
bool block_range_commit(Sprites *sprites, BlockRange block_range, Sprites *copy);
