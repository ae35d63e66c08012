// The vector form of quad_make() for plain sprites: flat, untextured, unrotated and centred. The
// small ones become stamps, and the others spots.
#pragma once

#include "renderer/cpu/bins.h"
#include "renderer/primitives/quad/shade.h"

typedef struct Run {
    alignas(32) int32_t key[RUN_ROWS];
    int32_t tile[RUN_ROWS];  // that holds its top left
    int32_t shape[RUN_ROWS]; // its record's data[1] in that tile, but for a spot's place
    int32_t left[RUN_ROWS], top[RUN_ROWS];
    // Of spots only.
    int32_t right[RUN_ROWS], bottom[RUN_ROWS];
    float x[RUN_ROWS], y[RUN_ROWS], half_width[RUN_ROWS], half_height[RUN_ROWS], radius[RUN_ROWS];
    // A bit for each sprite. A whole one lies inside one tile.
    uint8_t stamps[RUN_ROWS / LANES], spots[RUN_ROWS / LANES], whole[RUN_ROWS / LANES],
        hidden[RUN_ROWS / LANES];
} Run;

// A vector of sprites in pixels: centres, and half widths and heights.
typedef struct Placed {
    Floats x, y, a, b, z, zoom;
} Placed;

static inline bool item_is_plain(const Item *item) {
    const Style *style = &item->now.sprites->style;
    return !item->now.texture && !item->tilted && style->anchor[0] == 0.5 &&
           style->anchor[1] == 0.5 && !item_rotates(item);
}

// A tiny sprite fills one pixel of the final picture.
static inline uint32_t tiny_pixels(const Item *item) {
    return ((1U << item->supersample) - 1) * 0x1111 & ((1U << STAMP * item->supersample) - 1);
}

// The pixels of a disc or a square, by the same arithmetic as fragments_locate().
LANES_INLINE Ints stamp_pixels(Floats dx, Floats dy, Floats a, Floats b, bool square, int side) {
    Floats per_x = 1 / a, per_y = 1 / b, u[STAMP];
    Ints pixels = {0};
    for (int i = 0; i < side; i++) {
        u[i] = (dx + (float)i) * per_x;
        u[i] *= u[i];
    }
    for (int j = side; j-- > 0;) {
        Floats v = (dy + (float)j) * per_y;
        v *= v;
        pixels <<= STAMP - side;
        for (int i = side; i-- > 0;) // a true mask is -1
            pixels += pixels - ((square ? floats_max(u[i], v) : u[i] + v) < 1);
    }
    return pixels;
}

// Rounds down to a multiple of 2, 3 or 4, from -12 up.
LANES_INLINE Ints round_down(Ints value, int step) {
    return to_ints((to_floats(value) + 12.5F) / (float)step) * step - 12;
}

// Fills every lane, and marks those of `small` that have pixels in the frame.
LANES_INLINE void run_stamps(Run *restrict run, size_t i, const Work *work, const Item *item,
                             Placed p, Ints small, Ints tiny) {
    // A tiny sprite is as wide as a pixel. Adding the apron makes truncation round down.
    Floats a = (Floats)choose(tiny, (Ints)floats_of(0.5F), (Ints)p.a);
    Floats b = (Floats)choose(tiny, (Ints)floats_of(0.5F), (Ints)p.b);
    Floats x = (Floats)(small & (Ints)(p.x - SAMPLE_OFFSET));
    Floats y = (Floats)(small & (Ints)(p.y - SAMPLE_OFFSET));
    Floats nudge = (Floats)(tiny & (Ints)floats_of(2 * SAMPLE_BIAS)) + (2 * STAMP + 1);
    Ints left = to_ints((Floats)(small & (Ints)(x - a + nudge))) - 2 * STAMP;
    Ints top = to_ints((Floats)(small & (Ints)(y - b + nudge))) - 2 * STAMP;
    Floats dx = to_floats(left) - x, dy = to_floats(top) - y;
    int side = item->supersample == 4 || mask_bits(small & (floats_max(a, b) > 1.5F)) ? 4 : 3;
    Ints pixels = item->now.sprites->style.shape == SHAPE_SQUARE
                      ? stamp_pixels(dx, dy, a, b, true, STAMP)
                  : side == 3 ? stamp_pixels(dx, dy, a, b, false, 3)
                              : stamp_pixels(dx, dy, a, b, false, STAMP);
    pixels = choose(tiny, ints_of((int32_t)tiny_pixels(item)), pixels);
    if (item->supersample > 1) {
        left = choose(tiny, round_down(left, item->supersample), left);
        top = choose(tiny, round_down(top, item->supersample), top);
    }

    Ints in_x = left & (TILE - 1), in_y = top & (TILE - 1), inside = (left | top) >= 0;
    small &=
        (pixels != 0) & (left < work->plan->width) & (top < work->plan->height) & (inside | ~tiny);
    ints_store(run->key + i, depth_keys(item, p.z));
    ints_store(run->shape + i,
               (Ints)((Bits)pixels << 16) | ((in_y + STAMP) * TILE_STRIDE + in_x + STAMP));
    ints_store(run->tile + i, (top >> TILE_SHIFT) * work->columns + (left >> TILE_SHIFT));
    ints_store(run->left + i, left);
    ints_store(run->top + i, top);
    run->stamps[i / LANES] = (uint8_t)mask_bits(small);
    run->whole[i / LANES] =
        (uint8_t)mask_bits(small & inside & (in_x <= TILE - side) & (in_y <= TILE - side));
}

// The first pixel whose sample point is past an edge, as in pixels_within().
LANES_INLINE Ints pixel_after(Floats edge, int size) {
    return to_ints(floats_min(floats_max(edge, floats_of(0)), floats_of((float)size)) +
                   (1 - SAMPLE_OFFSET));
}

LANES_INLINE void store_lanes(int32_t *memory, Ints mask, Ints value) {
    ints_store(memory, choose(mask, value, ints_load(memory)));
}

// Leaves the lanes of any stamps as they are.
LANES_INLINE void run_spots(Run *restrict run, size_t i, const Work *work, const Item *item,
                            Placed p, Ints large) {
    const int width = work->plan->width, height = work->plan->height;
    Ints left = pixel_after(p.x - p.a, width), right = pixel_after(p.x + p.a, width) - 1;
    Ints top = pixel_after(p.y - p.b, height), bottom = pixel_after(p.y + p.b, height) - 1;
    Floats radius = floats_max(p.a, p.b) / p.zoom;
    large &= (left <= right) & (top <= bottom);
    Ints fours = ((right - left) >> 2) + 1, twos = ((bottom - top) >> 1) + 1;
    Ints told = large & ints_of(item_may_hide(item) ? -1 : 0) & ((fours | twos) < 8);
    Bits where =
        REFERENCE_TO((Bits)left & (TILE - 1), (Bits)top & (TILE - 1), (Bits)fours, (Bits)twos);
    store_lanes(run->key + i, large, depth_keys(item, item_bulges(item) ? p.z - radius : p.z));
    store_lanes(run->shape + i, large, choose(told, (Ints)where, ints_of(REFERENCE)));
    store_lanes(run->tile + i, large, (top >> TILE_SHIFT) * work->columns + (left >> TILE_SHIFT));
    store_lanes(run->left + i, large, left);
    store_lanes(run->top + i, large, top);
    ints_store(run->right + i, right);
    ints_store(run->bottom + i, bottom);
    ints_store(run->x + i, (Ints)(p.x - SAMPLE_OFFSET));
    ints_store(run->y + i, (Ints)(p.y - SAMPLE_OFFSET));
    ints_store(run->half_width + i, (Ints)p.a);
    ints_store(run->half_height + i, (Ints)p.b);
    ints_store(run->radius + i, (Ints)radius);
    run->spots[i / LANES] = (uint8_t)mask_bits(large);
    run->whole[i / LANES] |= (uint8_t)mask_bits(large & (((left ^ right) | (top ^ bottom)) < TILE));
}

// `known` are the lanes that have been filled and are no larger than a cell.
LANES_INLINE unsigned hidden_lanes(const Run *run, size_t i, const Work *work, Ints known) {
    Ints across = ints_load(run->left + i) >> CELL_SHIFT & (CELLS - 1),
         down = ints_load(run->top + i) >> CELL_SHIFT & (CELLS - 1);
    known &= (ints_of(run->whole[i / LANES]) & ints_of(1) << LANE_NUMBERS) != 0;
    Ints cell = ((known & ints_load(run->tile + i)) * CELLS + down) * CELLS + across, farthest,
         unused;
    load_pairs((const uint32_t *)work->covers, cell, &farthest, &unused);
    return mask_bits(known & (ints_load(run->key + i) > farthest));
}

static inline void run_make(Run *restrict run, const Work *work, const Item *item, const Pose *pose,
                            size_t count) {
    const View *view = item->view;
    const bool orthographic = view->orthographic, size_px = item->now.size_px;
    const Shape shape = item->now.sprites->style.shape;
    const float focal = (float)view->focal, nearest = orthographic ? -DEPTH_FAR : DEPTH_NEAR;
    const float center_x = (float)view->center[0], center_y = (float)view->center[1];
    const float tiny_half = TINY_SIDE / 2 * (float)item->supersample;
    const int least_alpha = item->blend == BLEND_OPAQUE ? 128 : 1;
    const bool covered = work->covers && !work->scouting && item_is_scouted(item);
    const Ints shape_stamps = ints_of(shape == SHAPE_DISC || shape == SHAPE_SQUARE ? -1 : 0);
    for (size_t i = 0; i < count; i += LANES) {
        Floats z = (Floats)ints_load(pose->z + i);
        Floats zoom = orthographic ? floats_of(focal) : focal / z;
        Floats scale = size_px ? floats_of(0.5F) : zoom * 0.5F;
        Floats a = (Floats)ints_load(pose->width + i) * scale;
        Floats b = (Floats)ints_load(pose->height + i) * scale;
        Floats x = (Floats)ints_load(pose->x + i) * zoom, y = (Floats)ints_load(pose->y + i) * zoom;
        Floats half = floats_max(a, b);
        Ints tiny = half < tiny_half;
        Ints shown = (LANE_NUMBERS < (int)(count - i)) & (z > nearest) & (z < DEPTH_FAR) & (a > 0) &
                     (b > 0) & (half < INFINITY) & (floats_abs(x) < half + (center_x + 1)) &
                     (floats_abs(y) < half + (center_y + 1)) &
                     ((Ints)((Bits)ints_load(pose->color + i) >> 24) >= least_alpha);
        Ints small = shown & (tiny | (shape_stamps & (half <= STAMP / 2.0F)));
        Placed placed = {x + center_x, y + center_y, a, b, z, zoom};
        run->stamps[i / LANES] = run->spots[i / LANES] = run->whole[i / LANES] = 0;
        if (mask_bits(small))
            run_stamps(run, i, work, item, placed, small, tiny);
        if (mask_bits(shown & ~small))
            run_spots(run, i, work, item, placed, shown & ~small);
        run->hidden[i / LANES] =
            covered ? (uint8_t)hidden_lanes(run, i, work, half <= CELL / 2.0F) : 0;
    }
}
