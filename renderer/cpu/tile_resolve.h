// Starts and finishes a tile's planes, and moves them to and from the picture.
#pragma once

#include "renderer/cpu/bins.h"

SIMD_INLINE void plane_fill(void *plane, uint32_t value) {
    for (int cell = 0; cell < TILE_CELLS; cell += SIMD_WIDTH)
        ints_store((uint32_t *)plane + cell, ints_of((int32_t)value));
}

// Cells outside the tile's part of the picture get a value that nothing can be drawn over.
SIMD_INLINE void plane_start(const Tile *tile, void *plane, uint32_t inside, uint32_t outside) {
    const Ints across = LANE_NUMBERS % STRIP, down = LANE_NUMBERS / STRIP;
    const int width = tile->width, height = tile->height;
    for (int x = -STRIP; x < TILE + STRIP; x += STRIP) {
        Ints columns = (across + x >= 0) & (across + x < width);
        Ints values = choose(columns, ints_of((int32_t)inside), ints_of((int32_t)outside));
        for (int y = -STAMP; y < TILE + STAMP; y += BLOCK_HEIGHT) {
            Ints rows = (down + y >= 0) & (down + y < height);
            ints_store((uint32_t *)plane + tile_cell(x, y),
                       choose(rows, values, ints_of((int32_t)outside)));
        }
    }
}

// `rows` is the tile's top left pixel in a picture of this width.
SIMD_INLINE void plane_exchange(const Tile *tile, void *plane, void *rows, size_t stride,
                                bool store) {
    enum { ROWS_AHEAD = 8 };
    const int width = tile->width, height = tile->height;
    for (int y = 0; y < height; y++) {
        uint32_t *row = (uint32_t *)rows + (size_t)y * stride;
        uint32_t *cells = (uint32_t *)plane + tile_cell(0, y);
        int x = 0;
        if (y + ROWS_AHEAD < height) // rows lie too far apart for the processor to guess
            prefetch((uintptr_t)(row + ROWS_AHEAD * stride), TILE * sizeof *row);
#pragma GCC unroll 16
        for (; x + STRIP <= width; x += STRIP, cells += STRIP_CELLS)
            memcpy(store ? row + x : cells, store ? cells : row + x, STRIP * sizeof *row);
        for (; x < width; x++) {
            uint32_t *cell = (uint32_t *)plane + tile_cell(x, y);
            memcpy(store ? row + x : cell, store ? cell : row + x, sizeof *row);
        }
    }
}

// Lays the alpha sprites over the colours.
SIMD_INLINE void resolve_alpha(Tile *tile) {
    for (int cell = tile_cell(0, 0); cell < tile_cell(TILE, -STAMP); cell += SIMD_WIDTH) {
        Colors below = colors_widen(colors_split(ints_load(tile->color + cell)));
        Colors seen = colors_scale(below, colors_gray(tile_through(tile, cell)));
        Shorts red_blue = shorts_add(seen.red_blue, (Shorts)ints_load(tile->red_blue + cell));
        Shorts green_alpha =
            shorts_add(seen.green_alpha, (Shorts)ints_load(tile->green_alpha + cell));
        ints_store(tile->color + cell, colors_join(colors_narrow((Colors){red_blue, green_alpha})));
    }
}

// Rounds the emission, and adds it to the colours. Its alpha is the least that can carry it: that
// of its brightest channel.
SIMD_INLINE void resolve_emission(Tile *tile) {
    for (int cell = tile_cell(0, 0); cell < tile_cell(TILE, -STAMP); cell += SIMD_WIDTH) {
        Ints emission = {0}, brightest = {0};
        for (int channel = 0; channel < 3; channel++) {
            Floats sum = floats_min(floats_load(tile->emission[channel] + cell), floats_of(255));
            Ints rounded = to_ints(sum + 0.5F);
            emission |= rounded << 8 * channel;
            brightest = ints_max(brightest, rounded);
        }
        emission |= (Ints)((Bits)brightest << 24);
        ints_store(tile->color + cell, colors_add(ints_load(tile->color + cell), emission));
    }
}
