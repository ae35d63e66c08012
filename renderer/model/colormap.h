// Tables that turn a value into a colour.
#pragma once

#include "base/keys/enums.h"
#include "renderer/model/string_table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COLORMAP_NAMED_SIZE = 256 };

#define COLORMAP_NAN 0xff808080U

// The colours of NaN, and of values before and beyond the range.
typedef enum Extreme { EXTREME_BAD, EXTREME_UNDER, EXTREME_OVER, EXTREME_COUNT } Extreme;

// A list of 32-bit items in one reference-counted block that never changes: a sequence, a colormap
// or a queue of rows.
typedef struct List {
    uint64_t generation;
    uint32_t count;
    uint32_t stride; // of a colormap: every stride-th item is a colour as it was given
    uint32_t extremes[EXTREME_COUNT]; // of a colormap
    uint8_t given_extremes;           // a bit for each that is not its default
    bool translucent;
    uint32_t items[];
} List;

extern const uint32_t NAMED_COLORMAPS[COLORMAP_NAMED_COUNT][COLORMAP_NAMED_SIZE];

// These return NULL when memory runs out.
List *list_create(size_t count);
// Interpolates between evenly spaced colours.
List *colormap_create(const uint32_t *colors, size_t count);
void colormap_set_extreme(List *colormap, Extreme extreme, uint32_t color);
// The colours of categories, to be repeated as needed: those that `colormap` was given, or else
// distinct ones. The empty text is a missing value, which has NaN's colour and takes no other.
List *palette_create(const List *colormap, const StringTable *categories);
