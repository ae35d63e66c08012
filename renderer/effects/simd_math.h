// What the passes need beyond base/simd.h.
#pragma once

#include "base/formula.h"

// The first `count` items of a row, or all the lanes if there are more. Other lanes load as 0.
SIMD_INLINE Ints row_load(const void *items, int count) {
    Ints value = {0};
    if (count >= SIMD_WIDTH)
        return ints_load(items);
    memcpy(&value, items, (size_t)count * sizeof(int32_t));
    return value;
}

SIMD_INLINE void row_store(void *items, int count, Ints value) {
    if (count >= SIMD_WIDTH)
        ints_store(items, value);
    else
        memcpy(items, &value, (size_t)count * sizeof(int32_t));
}

enum { SIMD_DOUBLES = SIMD_WIDTH / 2 };

typedef double Doubles __attribute__((vector_size(4 * SIMD_WIDTH)));

SIMD_INLINE Doubles doubles_load(const double *memory) {
    return (Doubles)ints_load(memory);
}

SIMD_INLINE void doubles_store(double *memory, Doubles value) {
    ints_store(memory, (Ints)value);
}

SIMD_INLINE Doubles doubles_choose(Longs mask, Doubles yes, Doubles no) {
    return (Doubles)choose((Ints)mask, (Ints)yes, (Ints)no);
}

// The first half of the lanes, or the second.
SIMD_INLINE Doubles doubles_of_half(Floats value, int half) {
    typedef double Wide __attribute__((vector_size(8 * SIMD_WIDTH)));
    union {
        Wide whole;
        Doubles halves[2];
    } wide = {__builtin_convertvector(value, Wide)};
    return wide.halves[half];
}
