// Numbers in either wire form: a plain array of numbers or rows, or a typed map.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "protocol/typed_array.h"

#include <msgpack.h>

typedef enum Items {
    ITEMS_NUMBERS,
    ITEMS_COLORS, // a plain row may be a "#rrggbb" text, and every plain row becomes 4 numbers
    ITEMS_FLAGS,  // booleans too, as 0 and 1
} Items;

bool array_decode(const msgpack_object *value, const char *path, Items items, Arena *arena,
                  Array *array, Error *error);
// Reads one row of 3 or 4 numbers as a colour from 0 to 1, or refuses its range.
bool array_read_color(const Array *array, size_t row, const char *path, double rgba[4],
                      Error *error);
