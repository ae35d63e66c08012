// A sheet of equal frames, ready for sampling. It is one counted block and never changes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TEXTURE_MAX_LEVELS = 15 };

// Each frame has its own chain of halved levels, so no filter can reach another frame. Texels are
// premultiplied, so none darkens a rim. A level repeats its last column and row, so a filter's
// second texel always exists.
typedef struct Level {
    int32_t offset, width, height;
} Level;

// Two straight colours come before a frame's levels.
enum { TEXEL_CORNER, TEXEL_MEAN, TEXEL_LEVELS };

typedef struct Texture {
    uint64_t generation;
    int frame_count, level_count;
    bool nearest, translucent;
    size_t frame_texels;
    Level levels[TEXTURE_MAX_LEVELS];
    uint32_t texels[];
} Texture;

typedef struct Sheet {
    const uint8_t *pixels; // straight RGB or RGBA, in rows from the top
    int width, height, channels;
    int columns, rows, count; // the columns and rows divide the width and height
    bool nearest;
} Sheet;

// NULL when memory runs out.
Texture *texture_create(const Sheet *sheet);

static inline size_t texture_size(const Texture *texture) {
    return sizeof(Texture) + texture->frame_texels * (size_t)texture->frame_count * 4;
}

static inline const uint32_t *texture_frame(const Texture *texture, int frame) {
    return texture->texels + texture->frame_texels * (size_t)frame;
}
