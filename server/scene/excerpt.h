// A copy of only some blocks of a large object. An edit of a few rows works on that and then puts
// it back, so that it is whole or nothing at a cost that does not depend on the object's size.
#pragma once

#include "server/scene/rows.h"

// The blocks that hold `count` rows from `first` on, which is a multiple of BLOCK_ROWS.
typedef struct Excerpt {
    size_t first, count;
} Excerpt;

// The least one that holds the rows from `first` to `last`.
Excerpt excerpt_over(const Sprites *sprites, size_t first, size_t last);
// Row 0 of the copy is the excerpt's first. NULL when memory runs out.
Sprites *excerpt_copy(const Sprites *sprites, Excerpt excerpt);
// Moves an edited copy's rows and all else into the object, which nothing may share. The copy has
// the same data columns, and another number of rows only if the excerpt was at the end. It is left
// fit only to be released. False, with nothing changed, when memory runs out.
bool excerpt_put_back(Sprites *sprites, Excerpt excerpt, Sprites *copy);
