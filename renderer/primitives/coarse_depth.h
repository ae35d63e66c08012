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
void coarse_depth_spread(const CoarseDepth *coarse);

// The cell that speaks for each rectangle, ends included: the first, and a false `known`, if none.
SIMD_INLINE Ints coarse_depth_cell(const CoarseDepth *coarse, Ints left, Ints top, Ints right,
                                   Ints bottom, Ints *known) {
    *known &= ints_max(right - left, bottom - top) < coarse->side;
    return ((*known & top) >> coarse->shift) * coarse->columns + ((*known & left) >> coarse->shift);
}

// Replaces cells' numbers with their depths.
static inline void coarse_depth_read(const CoarseDepth *coarse, int32_t *restrict places,
                                     size_t count) {
    const int32_t *restrict cells = coarse->cells;
    for (size_t i = 0; i < count; i++)
        places[i] = cells[(uint32_t)places[i]];
}
