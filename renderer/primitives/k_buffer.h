// What a fragment does with a tile's layers of peeled fragments. See peel_formula.h.
#pragma once

#include "renderer/primitives/peel_formula.h"
#include "renderer/primitives/tile.h"

struct KBuffer {
    alignas(64) int32_t ends[PEEL_COUNT][TILE_CELLS]; // from near to far; KEY_CLEAR if unused
    // At 16 bits a channel, premultiplied: each layer's own, and after PEEL_FILL their running sum.
    uint32_t red_blue[PEEL_COUNT][TILE_CELLS], green_alpha[PEEL_COUNT][TILE_CELLS];
    int count; // the layers that any pixel uses
    const Layer *layer;
};

SIMD_INLINE Colors k_buffer_colors(const KBuffer *buffer, int i, int cell) {
    return (Colors){(Shorts)ints_load(buffer->red_blue[i] + cell),
                    (Shorts)ints_load(buffer->green_alpha[i] + cell)};
}

SIMD_INLINE void k_buffer_put(KBuffer *buffer, int i, int cell, Ints mask, Colors colors) {
    plane_put(buffer->red_blue[i], cell, mask, (Ints)colors.red_blue);
    plane_put(buffer->green_alpha[i], cell, mask, (Ints)colors.green_alpha);
}

// Of wide colours: how much of what lies behind them shows.
SIMD_INLINE Colors colors_through(Colors colors) {
    return colors_gray(colors_alpha(colors) ^ 0xffff);
}

SIMD_INLINE Colors colors_sum(Colors a, Colors b) {
    return (Colors){shorts_add(a.red_blue, b.red_blue), shorts_add(a.green_alpha, b.green_alpha)};
}

// Keeps the nearest layers. The tile's depth follows the last, and so culls what lies behind it.
SIMD_INLINE void k_buffer_insert(Tile *tile, int cell, Ints mask, Ints key) {
    KBuffer *buffer = tile->k_buffer;
    const Layer *layer = buffer->layer;
    const float tolerance = layer->peel_tolerance;
    const bool orthographic = layer->view->orthographic;
    const Ints end = peel_end(key, tolerance, orthographic, (int)layer->rank_mask);
    const Ints reach = peel_end(end, tolerance, orthographic, (int)layer->rank_mask);
    Ints carried = choose(mask, end, ints_of(KEY_CLEAR)), kept = carried;
    for (int i = 0; i < PEEL_COUNT; i++) {
        const Ints held = ints_load(buffer->ends[i] + cell);
        const Ints same = mask & (key <= held) & (held <= reach);
        kept = ints_min(held, carried);
        ints_store(buffer->ends[i] + cell, kept);
        carried = choose(same, ints_of(KEY_CLEAR), ints_max(held, carried));
    }
    ints_store(tile->depth + cell, ints_min(ints_load(tile->depth + cell), kept));
}

// Blends wide colours over the layers that they belong to.
SIMD_INLINE void k_buffer_fill(KBuffer *buffer, int cell, Ints mask, Ints key, Colors colors) {
    for (int i = 0; i < buffer->count && mask_bits(mask); i++) {
        const Ints within = mask & (key <= ints_load(buffer->ends[i] + cell));
        const Colors below = colors_scale(k_buffer_colors(buffer, i, cell), colors_through(colors));
        k_buffer_put(buffer, i, cell, within, colors_sum(colors, below));
        mask &= ~within;
    }
}

// The sum of the layers in front of a key.
SIMD_INLINE Colors k_buffer_front(const KBuffer *buffer, int cell, Ints key) {
    Ints red_blue = {0}, green_alpha = {0};
    for (int i = 0; i < buffer->count; i++) {
        const Ints behind = key > ints_load(buffer->ends[i] + cell);
        red_blue = choose(behind, ints_load(buffer->red_blue[i] + cell), red_blue);
        green_alpha = choose(behind, ints_load(buffer->green_alpha[i] + cell), green_alpha);
    }
    return (Colors){(Shorts)red_blue, (Shorts)green_alpha};
}

// The same for light or a density, which at a layer's own depth is over it whatever their ages.
SIMD_INLINE Colors k_buffer_front_of_light(const KBuffer *buffer, int cell, Ints key) {
    return k_buffer_front(buffer, cell, key & ~(int32_t)buffer->layer->rank_mask);
}

// How much of a light at this key gets through the tile's layers.
SIMD_INLINE Floats tile_transmittance(const Tile *tile, int cell, Ints key) {
    const Colors front = k_buffer_front_of_light(tile->k_buffer, cell, key);
    return to_floats(colors_alpha(front) ^ 0xffff) * (1.0F / 0xffff);
}

// tile_put_alpha(), in a tile that may be at a stage of peeling.
SIMD_INLINE void tile_put_fragment(Tile *tile, AlphaStep step, int cell, Ints mask, Ints solid,
                                   Ints key, Colors colors) {
    if (__builtin_expect(tile->peel != PEEL_NONE, 0)) {
        KBuffer *buffer = tile->k_buffer;
        if (tile->peel == PEEL_FIND) {
            k_buffer_insert(tile, cell, mask & (colors_alpha(colors) > 0), key);
            return;
        }
        if (tile->peel == PEEL_FILL) {
            k_buffer_fill(buffer, cell, mask, key, colors);
            return;
        }
        if (tile->peel == PEEL_BEHIND) {
            mask &= key > ints_load(buffer->ends[PEEL_COUNT - 1] + cell);
        } else { // ALPHA_SPLIT puts a solid pixel beneath the layers, so it needs none of them
            const Ints blended = step == ALPHA_SPLIT ? ~solid : ints_of(-1);
            const Colors front = k_buffer_front(buffer, cell, key & blended);
            colors = colors_sum(colors_scale(colors, colors_through(front)),
                                colors_scale(front, colors_gray(colors_alpha(colors))));
        }
    }
    tile_put_alpha(tile, step, cell, mask, solid, key, colors);
}
