// Numbers that lie packed in memory, in any of the protocol's dtypes.
#pragma once

#include "base/exact_number.h"
#include "base/text.h"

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

// Sets `kind`, `item_size` and `swapped`. False for a dtype that the protocol lacks.
bool array_set_dtype(Array *array, Text dtype);
// Reads `count` numbers, in row-major order.
void array_read(const Array *array, size_t first, size_t count, double *numbers);
// The same in a third of the time, for integers of 4 or 8 bytes from 0 to 2^24 - 1, as ids and
// types mostly are. False for any others.
bool array_read_small(const Array *array, size_t first, size_t count, float *numbers);
ExactNumber array_exact(const Array *array, size_t index);
