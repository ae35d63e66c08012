// Tables that turn a value into a colour.
#pragma once

#include "base/keys/enums.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COLORMAP_NAMED_SIZE = 256 };

#define COLORMAP_NAN 0xff808080U

// A list of 32-bit items in one reference-counted block that never changes: a sequence, a colormap,
// a queue of rows or the ends of links.
typedef struct List {
    uint64_t generation;
    uint32_t count;
    uint32_t stride; // of a colormap: every stride-th item is a colour as it was given
    bool translucent;
    uint32_t items[];
} List;

extern const uint32_t NAMED_COLORMAPS[COLORMAP_NAMED_COUNT][COLORMAP_NAMED_SIZE];

// These return NULL when memory runs out.
List *list_create(size_t count);
// Interpolates between evenly spaced colours.
List *colormap_create(const uint32_t *colors, size_t count);
// A colour for each of so many categories: those that `colormap` was given, or else distinct ones.
List *palette_create(const List *colormap, size_t categories);
