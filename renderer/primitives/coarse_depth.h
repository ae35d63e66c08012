// What some primitives that are already drawn hide. The picture is cut into square cells, and each
// has the farthest depth under any rectangle of up to `side` pixels whose top left lies in it.
#pragma once

#include "base/simd.h"

typedef struct CoarseDepth {
    int32_t *cells;
    int shift, columns, rows, side;
} CoarseDepth;

static inline size_t coarse_depth_count(const CoarseDepth *coarse) {
    return (size_t)coarse->columns * (size_t)coarse->rows;
}

// Finishes cells that each have the farthest depth of their own square alone.
typedef void CoarseSpread(const CoarseDepth *coarse);
CoarseSpread KERNEL_VERSIONS(coarse_depth_spread);

// The cell that speaks for each rectangle, ends included: the first, and a false `known`, if none.
SIMD_INLINE Ints coarse_depth_cell(const CoarseDepth *coarse, Ints left, Ints top, Ints right,
                                   Ints bottom, Ints *known) {
    *known &= ints_max(right - left, bottom - top) < coarse->side;
    return ((*known & top) >> coarse->shift) * coarse->columns + ((*known & left) >> coarse->shift);
}

// Replaces a vector of cells' numbers with their depths. Plain loads beat the gather instruction,
// and what the compiler would make of them.
SIMD_INLINE void coarse_depth_read(const CoarseDepth *coarse, volatile int32_t *places) {
    const int32_t *cells = coarse->cells;
#pragma GCC unroll 16
    for (int i = 0; i < SIMD_WIDTH; i++)
        places[i] = cells[(uint32_t)places[i]];
}
