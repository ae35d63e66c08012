// The buffers that the cpu back end draws a square of the picture in, and how each blend mode puts
// a vector of pixels there.
#pragma once

#include "base/color.h"
#include "renderer/primitives/kind.h"

// A plane is a row of strips, each 4 pixels wide and stored from the top down. So a vector is a
// block of 4 pixels by 1, 2 or 4, at any height. An apron spares the loops any clipping.
enum {
    TILE_SHIFT = 6,
    TILE = 1 << TILE_SHIFT,
    STRIP = STAMP,
    STRIP_CELLS = STRIP * (TILE + 2 * STAMP),
    TILE_CELLS = STRIP_CELLS * (TILE / STRIP + 2),
    BLOCK_HEIGHT = SIMD_WIDTH / STRIP,
};

// A pixel takes nothing more once less than this much, of 65536, shows through its alpha sprites.
enum { LEAST_THROUGH = 128 };

// What an alpha sprite does to a tile.
typedef enum AlphaStep {
    ALPHA_BLEND,  // it is laid behind those so far
    ALPHA_SORTED, // the same, and its solid pixels write their depths
    // Where sprites may cross, all take the first of these steps and then the second.
    ALPHA_DEPTHS, // its solid pixels write their depths, and nothing is drawn
    ALPHA_SPLIT,  // its solid pixels go beneath all that is blended, and the rest is laid behind
} AlphaStep;

typedef struct KBuffer KBuffer;

struct Tile {
    alignas(64) uint32_t color[TILE_CELLS]; // premultiplied
    int32_t depth[TILE_CELLS];              // 0 outside the picture and in the apron
    union {
        // Alpha sprites, from front to back, at 16 bits a channel.
        struct {
            uint32_t red_blue[TILE_CELLS], green_alpha[TILE_CELLS];
            int32_t kept_depth[TILE_CELLS]; // while ALPHA_SPLIT changes `depth`
        };
        float emission[3][TILE_CELLS]; // additive ones, from 0 to 255
        // Opaque ones.
        struct {
            int32_t owner[TILE_CELLS]; // each pixel's `order`, where they are drawn out of order
            // With LIGHT_DEFERRED: their Material, whose colour is in `color`.
            float normal[3][TILE_CELLS], lift[TILE_CELLS];
        };
    };
    int left, top, width, height; // in the picture
    bool has_depth;               // this layer has written depths here
    int32_t order;                // of the opaque primitive that is being drawn; newer is greater
    bool depth_only;              // nothing will read its colours
    AlphaStep step;
    PeelStage peel; // after an alpha pass, PEEL_THROUGH if it has left layers in `k_buffer`
    KBuffer *k_buffer;
    const ItemLight *light; // of the item that is being drawn
};

static inline int tile_cell(int x, int y) {
    return ((x + STRIP) >> 2) * STRIP_CELLS + (y + STAMP) * STRIP + (x & (STRIP - 1));
}

SIMD_INLINE Ints tile_through(const Tile *tile, int cell) {
    return (Ints)((Bits)~ints_load(tile->green_alpha + cell) >> 16);
}

// The greatest key at which an alpha sprite still matters, in a tile that has depths. Behind a
// pixel that takes no more colour, a solid one may yet have a depth to give.
SIMD_INLINE Ints tile_alpha_limit(const Tile *tile, int cell) {
    const Ints depth = ints_load(tile->depth + cell);
    const Ints full = tile_through(tile, cell) < LEAST_THROUGH;
    return tile->step == ALPHA_SORTED ? depth + full : depth & ~full;
}

// The pixels that a fragment at this depth can still change. At an equal depth the newer opaque one
// wins, in whatever order they are drawn.
SIMD_INLINE Ints tile_open(const Tile *tile, int cell, Ints key, Blend blend) {
    if (blend == BLEND_OPAQUE)
        return key + (ints_load(tile->owner + cell) < tile->order) < ints_load(tile->depth + cell);
    if (blend == BLEND_ALPHA)
        return tile->has_depth ? key <= tile_alpha_limit(tile, cell)
                               : tile_through(tile, cell) >= LEAST_THROUGH;
    return tile->has_depth ? key <= ints_load(tile->depth + cell) : ints_of(-1);
}

SIMD_INLINE void plane_put(void *plane, int cell, Ints mask, Ints values) {
    ints_store_where((int32_t *)plane + cell, mask, values);
}

SIMD_INLINE void tile_put(Tile *tile, int cell, Ints mask, Ints key, Ints color) {
    plane_put(tile->depth, cell, mask, key);
    plane_put(tile->color, cell, mask, color);
}

// Goes with each opaque write that tile_open() allowed.
SIMD_INLINE void tile_own(Tile *tile, int cell, Ints mask) {
    plane_put(tile->owner, cell, mask, ints_of(tile->order));
}

// From 8 bits a channel to 16.
SIMD_INLINE Colors colors_widen(Colors colors) {
    return (Colors){colors.red_blue * 257, colors.green_alpha * 257};
}

SIMD_INLINE Colors colors_scale(Colors a, Colors b) {
    return (Colors){shorts_scale(a.red_blue, b.red_blue),
                    shorts_scale(a.green_alpha, b.green_alpha)};
}

// From 16 bits a channel to 8.
SIMD_INLINE Colors colors_narrow(Colors colors) {
    return (Colors){(colors.red_blue - (colors.red_blue >> 8) + 128) >> 8,
                    (colors.green_alpha - (colors.green_alpha >> 8) + 128) >> 8};
}

// From straight bytes.
SIMD_INLINE Colors colors_wide_premultiplied(Ints straight) {
    Colors solid = colors_widen(colors_split(straight | (int32_t)COLOR_ALPHA));
    return colors_scale(solid, colors_widen(colors_gray((Ints)((Bits)straight >> 24))));
}

// Puts wide premultiplied colours behind the alpha sprites so far.
SIMD_INLINE void tile_lay_behind(Tile *tile, int cell, Ints mask, Colors colors) {
    Colors seen = colors_scale(colors, colors_gray(mask & tile_through(tile, cell)));
    Shorts red_blue = (Shorts)ints_load(tile->red_blue + cell);
    Shorts green_alpha = (Shorts)ints_load(tile->green_alpha + cell);
    ints_store(tile->red_blue + cell, (Ints)shorts_add(red_blue, seen.red_blue));
    ints_store(tile->green_alpha + cell, (Ints)shorts_add(green_alpha, seen.green_alpha));
}

SIMD_INLINE Ints lanes_solid(Ints straight) {
    return (Bits)straight >= COLOR_ALPHA;
}

// Does a step with the open pixels of an alpha sprite, of which those in `solid` are fully opaque.
SIMD_INLINE void tile_put_alpha(Tile *tile, AlphaStep step, int cell, Ints mask, Ints solid,
                                Ints key, Colors colors) {
    if (step == ALPHA_SPLIT) {
        // What follows at the same depth is older, so a lesser key shuts that out too.
        tile_put(tile, cell, mask & solid, key - 1,
                 colors_join(colors_narrow(colors)) | (int32_t)COLOR_ALPHA);
        mask &= ~solid;
    } else if (step != ALPHA_BLEND) {
        ints_store_where(tile->depth + cell, mask & solid, key);
        if (step == ALPHA_DEPTHS)
            return;
        mask &= tile_through(tile, cell) >= LEAST_THROUGH;
    }
    tile_lay_behind(tile, cell, mask, colors);
}

SIMD_INLINE Floats channel_floats(Ints colors, int channel) {
    return to_floats(colors >> 8 * channel & 0xff);
}

SIMD_INLINE void tile_add_emission(Tile *tile, int cell, int channel, Ints mask, Floats emission) {
    float *sum = tile->emission[channel] + cell;
    floats_store(sum, floats_load(sum) + (Floats)(mask & (Ints)emission));
}
