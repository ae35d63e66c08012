// One tile's buffers, and drawing single records into them.
#pragma once

#include "renderer/cpu/bins.h"
#include "renderer/primitives/quad/shade.h"

enum { TILE_CELLS = TILE_STRIDE * TILE_STRIDE };

typedef struct Tile {
    alignas(32) uint32_t color[TILE_CELLS];
    alignas(32) int32_t depth[TILE_CELLS];
    const Work *work;
    int left, top, width, height; // in the frame
    bool has_depth;               // this pass has drawn opaque sprites here
} Tile;

static inline size_t tile_cell(int x, int y) {
    return (size_t)(y + STAMP) * TILE_STRIDE + (size_t)(x + STAMP);
}

// A vector holds one or two rows of a stamp.
enum { STAMP_ROWS = LANES / STAMP };

LANES_INLINE Ints stamp_load(const void *cells) {
#ifdef __AVX2__
    return (Ints)_mm256_loadu2_m128i((const void *)((const int32_t *)cells + TILE_STRIDE), cells);
#else
    return ints_load(cells);
#endif
}

LANES_INLINE void stamp_store(void *cells, Ints value) {
#ifdef __AVX2__
    _mm256_storeu2_m128i((void *)((int32_t *)cells + TILE_STRIDE), cells, (__m256i)value);
#else
    ints_store(cells, value);
#endif
}

// Whether a reference's whole rectangle is behind what has been drawn.
LANES_INLINE bool reference_hidden(const Tile *tile, const Record *record) {
    Reference reference = record_reference(record);
    const int32_t *depth = tile->depth + tile_cell(reference.left, reference.top);
    Ints key = ints_of((int32_t)record->key), behind = ints_of(-1);
    for (int y = 0; y < 2 * reference.down; y += STAMP_ROWS)
        for (int x = 0; x < reference.across; x++)
            behind &= key > stamp_load(depth + y * TILE_STRIDE + x * STAMP);
    return reference.down && !mask_bits(~behind);
}

LANES_INLINE void draw_stamp(Tile *tile, const Record *record, Blend blend, bool has_depth) {
    Ints key = ints_of((int32_t)record->key), shape = ints_of((int32_t)record->data[1]);
    Ints color = ints_of((int32_t)record->data[0]) | (int32_t)COLOR_ALPHA;
    if (blend != BLEND_OPAQUE)
        color = colors_join(colors_product(colors_split(color),
                                           colors_gray(ints_of((int32_t)(record->data[0] >> 24)))));
    size_t cell = record->data[1] & 0xffff;
    for (int row = 0; row < STAMP; row += STAMP_ROWS, cell += (size_t)STAMP_ROWS * TILE_STRIDE) {
        Ints bits = (Ints)((Bits)ints_of(1 << (16 + STAMP * row)) << (Bits)LANE_NUMBERS);
        Ints covered = (shape & bits) == bits, below = stamp_load(tile->color + cell);
        if (has_depth) {
            Ints depth = stamp_load(tile->depth + cell);
            covered &= ~(key > depth);
            if (blend == BLEND_OPAQUE)
                stamp_store(tile->depth + cell, choose(covered, key, depth));
        }
        stamp_store(tile->color + cell, blend == BLEND_OPAQUE ? choose(covered, color, below)
                                        : blend == BLEND_ALPHA
                                            ? colors_over(color & covered, below)
                                            : colors_add(color & covered, below));
    }
}

// `tint` is straight for an opaque quad and premultiplied for a blended one.
LANES_INLINE void draw_fragments(Tile *tile, size_t cell, const Quad *quad, Look look, bool tilted,
                                 Blend blend, const Fragments *f, Ints covered, Colors tint,
                                 Sampler *sampler) {
    Colors surface = fragments_surface(quad, look, tilted, f, sampler);
    bool varies = look == LOOK_TEXTURE || look == LOOK_GLOW; // in alpha
    if (blend == BLEND_OPAQUE && varies && mask_bits(covered & (colors_alpha(surface) != 255)))
        surface = colors_straight(surface);
    Colors tinted = look == LOOK_DISC || look == LOOK_SQUARE ? tint : colors_product(surface, tint);
    Ints color = colors_join(tinted), below = stamp_load(tile->color + cell);
    if (look == LOOK_SPHERE)
        color = colors_add(
            color,
            fragments_shine(f, blend == BLEND_OPAQUE ? 1 : (float)(quad->color >> 24) / 255));
    if (blend != BLEND_OPAQUE) {
        color &= covered;
        stamp_store(tile->color + cell,
                    blend == BLEND_ALPHA ? colors_over(color, below) : colors_add(color, below));
        return;
    }
    if (varies)
        covered &= colors_alpha(tinted) >= 128;
    stamp_store(tile->color + cell, choose(covered, color | (int32_t)COLOR_ALPHA, below));
    stamp_store(tile->depth + cell, choose(covered, f->key, stamp_load(tile->depth + cell)));
}

LANES_INLINE void draw_quad_as(Tile *tile, const Quad *shared, int32_t key, Look look, bool tilted,
                               Blend blend) {
    const Quad quad = *shared; // a copy, which the stores to the tile cannot alias
    const int left = tile->left, top = tile->top;
    const int first = MAX(quad.pixels.left, left), last = MIN(quad.pixels.right, left + TILE - 1);
    const int bottom = MIN(quad.pixels.bottom, top + TILE - 1);
    const bool has_depth = tile->has_depth;
    Colors tint = colors_split(ints_of((int32_t)quad.color));
    if (blend != BLEND_OPAQUE)
        tint = colors_product(colors_split(ints_of((int32_t)(quad.color | COLOR_ALPHA))),
                              colors_gray(colors_alpha(tint)));
    Sampler sampler;
    if (look == LOOK_TEXTURE)
        sampler = sampler_for(&quad);
    // Blocks of a stamp's shape waste fewer lanes on a small sprite than long rows would.
    const Ints across = LANE_NUMBERS & (STAMP - 1), down = LANE_NUMBERS / STAMP;
    for (int y = MAX(quad.pixels.top, top); y <= bottom; y += STAMP_ROWS)
        for (int x = first; x <= last; x += STAMP) {
            size_t cell = tile_cell(x - left, y - top);
            Fragments f = fragments_locate(&quad, look, tilted, to_floats(across + x),
                                           to_floats(down + y), key);
            Ints covered = f.in_shape;
            if (has_depth)
                covered &= ~(f.key > stamp_load(tile->depth + cell));
            // A mispredicted branch costs more than a flat colour does.
            if (look == LOOK_DISC || look == LOOK_SQUARE || mask_bits(covered))
                draw_fragments(tile, cell, &quad, look, tilted, blend, &f, covered, tint, &sampler);
        }
}

LANES_INLINE Quad spot_quad(const Spot *spot, const Item *item) {
    return (Quad){.item = item,
                  .x = spot->x,
                  .y = spot->y,
                  .u = {1 / spot->half_width},
                  .v = {0, 1 / spot->half_height},
                  .z = spot->z,
                  .radius = spot->radius,
                  .color = spot->color,
                  .pixels = spot->pixels};
}

LANES_INLINE void prefetch_reference(const Tile *tile, const Record *record) {
    const Store *store = &tile->work->stores[record->data[0]];
    int place = record_reference(record).place;
    __builtin_prefetch(store->spots ? (const void *)&store->spots[place] : &store->quads[place]);
    __builtin_prefetch(store->spots ? (const void *)&store->spots[place].pixels
                                    : &store->quads[place].solid);
}

LANES_INLINE void draw_shape(Tile *tile, const Quad *quad, int32_t key, Look look, Blend blend) {
    if (look == LOOK_DISC)
        draw_quad_as(tile, quad, key, LOOK_DISC, false, blend);
    else if (look == LOOK_SQUARE)
        draw_quad_as(tile, quad, key, LOOK_SQUARE, false, blend);
    else if (look == LOOK_SPHERE)
        draw_quad_as(tile, quad, key, LOOK_SPHERE, false, blend);
    else
        draw_quad_as(tile, quad, key, LOOK_GLOW, false, blend);
}

LANES_INLINE void draw_reference(Tile *tile, const Record *record, Blend blend) {
    const Store *store = &tile->work->stores[record->data[0]];
    int place = record_reference(record).place;
    int32_t key = (int32_t)record->key;
    if (store->spots) {
        Quad made =
            spot_quad(&store->spots[place], tile->work->plan->spans.items[record->data[0]].item);
        draw_shape(tile, &made, key, quad_look(&made), blend);
        return;
    }
    const Quad *quad = &store->quads[place];
    Look look = quad_look(quad);
    if (quad->item->tilted && look == LOOK_TEXTURE)
        draw_quad_as(tile, quad, key, LOOK_TEXTURE, true, blend);
    else if (quad->item->tilted)
        draw_quad_as(tile, quad, key, look, true, blend);
    else if (look == LOOK_TEXTURE)
        draw_quad_as(tile, quad, key, LOOK_TEXTURE, false, blend);
    else
        draw_shape(tile, quad, key, look, blend);
}
