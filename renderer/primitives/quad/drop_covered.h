// Drops the plain quads that a coarse depth hides, before they are set up.
#pragma once

#include "renderer/primitives/prefetch_rows.h"
#include "renderer/primitives/quad/footprint.h"

// The coarse cell of each of a vector of rows, and its nearest key. That is 0, which nothing hides,
// for a row that the cell cannot speak for, or that might not count as shown.
SIMD_INLINE void locate_in_coarse(const Pose *pose, size_t i, const Item *item, Projection proj,
                                  QuadStyle style, const CoarseDepth *coarse, int32_t *cells,
                                  int32_t *keys) {
    const QuadPose quad = {.position = pose_position(pose, i),
                           .half_width = floats_load(pose->width + i) * 0.5F,
                           .half_height = floats_load(pose->height + i) * 0.5F};
    const ScreenQuad screen = flat_quad(proj, style, quad, false);
    const ScreenBounds at = screen.bounds;
    const Floats width = 2 * proj.center_x, height = 2 * proj.center_y;
    Ints left = pixel_after(at.left, width), right = pixel_after(at.right, width) - 1;
    Ints top = pixel_after(at.top, height), bottom = pixel_after(at.bottom, height) - 1;
    Ints solid = ints_load(pose->color + i) < 0; // its alpha is 128 or more
    Ints large = floats_max(screen.half_width, screen.half_height) >= style.tiny_half;
    Ints known = at.shows & solid & large & (ints_min(right - left, bottom - top) >= 0);
    ints_store(cells + i, coarse_depth_cell(coarse, left, top, right, bottom, &known));
    ints_store(keys + i, known & depth_keys(item, at.nearest));
}

// Closes up the rows that are left, and returns their number. Each vector of rows is located,
// looked up and closed up in different turns of one loop, so that none waits for memory or for the
// others.
SIMD_INLINE size_t drop_covered(Pose *restrict pose, size_t count, const Item *item,
                                Projection proj, QuadStyle style, CoarseDepth coarse,
                                PrefetchRows next_rows) {
    enum { LAG = SIMD_WIDTH, LAST_LAG = 3 * SIMD_WIDTH };
    const bool same_sizes = !item_has_row_sizes(item);
    alignas(64) int32_t farthest[RUN_ROWS], keys[RUN_ROWS];
    size_t kept = 0;
    for (size_t i = 0; i < count + LAST_LAG; i += SIMD_WIDTH) {
        if (i < count) {
            prefetch_lanes(next_rows, i);
            locate_in_coarse(pose, i, item, proj, style, &coarse, farthest, keys);
        }
        if (i - LAG < count)
            coarse_depth_read(&coarse, farthest + (i - LAG));
        if (i < LAST_LAG)
            continue;
        const size_t at = i - LAST_LAG;
        const unsigned present = (1U << MIN(count - at, SIMD_WIDTH)) - 1;
        const unsigned wanted =
            present & mask_bits(ints_load(keys + at) <= ints_load(farthest + at));
        simd_compress(pose->x + kept, pose->x + at, wanted);
        simd_compress(pose->y + kept, pose->y + at, wanted);
        simd_compress(pose->z + kept, pose->z + at, wanted);
        simd_compress(pose->color + kept, pose->color + at, wanted);
        if (!same_sizes) {
            simd_compress(pose->width + kept, pose->width + at, wanted);
            simd_compress(pose->height + kept, pose->height + at, wanted);
        }
        kept += (size_t)__builtin_popcount(wanted);
    }
    return kept;
}
