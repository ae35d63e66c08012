// A sprite sheet of equal frames, with mipmaps. It is one reference-counted block and never
// changes.
#pragma once

#include "renderer/model/mip_level.h"

enum { TEXTURE_MAX_LEVELS = 15 };

// Three straight colours come before a frame's levels. The second mean is that of the texels which
// pass the alpha test, and is solid if any does.
enum { TEXEL_CORNER, TEXEL_MEAN, TEXEL_CUTOUT_MEAN, TEXEL_LEVELS };

typedef struct Texture {
    uint64_t generation;
    uint64_t digest; // a hash of all that it is made from
    int frame_count, level_count;
    int columns; // of the sheet
    bool nearest;
    bool translucent, solid;                // a texel is partly transparent; one is fully opaque
    bool has_values;                        // its texels are numbers: see value_texture.h
    double least, least_positive, greatest; // of the finite numbers
    size_t frame_texels;                    // in words
    MipLevel levels[TEXTURE_MAX_LEVELS];
    // For the alpha test. They share the first of `levels`, or all if no texel fails it.
    MipLevel cutout_levels[TEXTURE_MAX_LEVELS];
    uint32_t texels[];
} Texture;

typedef struct Sheet {
    const uint8_t *pixels; // straight RGB or RGBA, in rows from the top
    // In place of `pixels`, with 1 channel: reads some of the numbers that `values` has.
    void (*read_values)(const void *values, size_t first, size_t count, double *numbers);
    const void *values;
    int width, height, channels;
    int columns, rows, count; // the columns and rows divide the width and height
    bool nearest;
} Sheet;

// NULL when memory runs out.
Texture *texture_create(const Sheet *sheet);
// A sheet from which texture_create() makes the same texels. Its pixels are a block for the caller
// to release, or NULL when memory runs out. Numbers are there as doubles, in 8 channels.
Sheet texture_sheet(const Texture *texture);

static inline const MipLevel *texture_levels(const Texture *texture, bool cutout) {
    return cutout ? texture->cutout_levels : texture->levels;
}

static inline const uint32_t *texture_frame(const Texture *texture, int frame) {
    return texture->texels + texture->frame_texels * (size_t)frame;
}
