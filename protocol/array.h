// Numbers in either wire form: a plain array of numbers or rows, or a typed map.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/exact.h"
#include "base/text.h"

#include <msgpack.h>

// It points into the message, or into the arena for a plain array, which becomes `f8`.
typedef struct Array {
    const uint8_t *data; // unaligned
    size_t shape[3];     // 1 beyond `dimensions`
    uint8_t dimensions;
    char kind; // 'f', 'i', 'u', or 'b' for booleans
    uint8_t item_size;
    bool swapped, in_message;
} Array;

static inline size_t array_length(const Array *array) {
    return array->shape[0] * array->shape[1] * array->shape[2];
}

static inline bool array_is(const Array *array, char kind, int item_size) {
    return array->kind == kind && array->item_size == item_size && !array->swapped;
}

typedef enum Items {
    ITEMS_NUMBERS,
    ITEMS_COLORS, // a plain row may be a "#rrggbb" text, and every plain row becomes 4 numbers
    ITEMS_FLAGS,  // booleans too, as 0 and 1
} Items;

bool array_decode(const msgpack_object *value, const char *path, Items items, Arena *arena,
                  Array *array, Error *error);
// Whether the value is a typed map of no dimensions, which is how msgpack-numpy writes a scalar.
bool array_decode_scalar(const msgpack_object *value, Array *array);
Exact array_exact(const Array *array, size_t index);
// Reads `count` numbers, in row-major order.
void array_read(const Array *array, size_t first, size_t count, double *numbers);
// Reads one row of 3 or 4 numbers as a colour from 0 to 1, or refuses its range.
bool array_read_color(const Array *array, size_t row, const char *path, double rgba[4],
                      Error *error);
