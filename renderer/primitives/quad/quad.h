// One sprite's footprint on the screen. shaders/quad.glsl is this file's twin.
#pragma once

#include "renderer/frame/pose.h"

// Pixels are sampled this far right of and below their centres. That puts a centre that lies on a
// left or top edge inside, and one on a right or bottom edge outside, whatever the rounding.
#define SAMPLE_BIAS (1.0F / 512)
#define SAMPLE_OFFSET (0.5F + SAMPLE_BIAS)
#define TINY_SIDE 1.5F
// Depths outside these, in view units, are not drawn. Only perspective has the first.
#define DEPTH_NEAR 1e-20F
#define DEPTH_FAR 1e30F
// A level is used until this many of its texels, squared, fall in a pixel.
#define LEVEL_RATIO 1.75F

// A rectangle, ends included.
typedef struct Pixels {
    uint16_t left, top, right, bottom;
} Pixels;

// For the pixel (px, py), with d = (px - x, py - y, 1), the quad's own coordinates are
// (u.d, v.d) / w.d. They run from -1 at its left and top to 1. Unless it is tilted, w.d is 1.
typedef struct Quad {
    const Item *item;
    float x, y, u[3], v[3], w[3];
    float z, z_per_u, z_per_v;
    float radius; // of a sphere, in view units
    uint32_t color;
    Pixels pixels; // that it can touch
    uint16_t frame;
    uint8_t level; // unless it is tilted
    bool solid;    // a tiny sprite: a square of its mean colour
} Quad;

// False if the sprite cannot show in a frame of this size.
bool quad_make(Quad *quad, const Item *item, const Pose *pose, size_t i, int width, int height);

// A float's bits, ordered as the floats are: there is no far plane and no range to choose.
static inline uint32_t depth_key(const Item *item, float z) {
    uint32_t bits;
    z += 0.0F; // makes -0 equal to 0
    memcpy(&bits, &z, sizeof bits);
    bits ^= (uint32_t)((int32_t)bits >> 31) | 0x80000000U;
    return (bits >> 2 & ~item->rank_mask) | item->rank;
}

// The level for a squared number of texels to a pixel, from the float's exponent.
static inline int level_for(const Texture *texture, float ratio) {
    int32_t bits;
    ratio *= 4 / LEVEL_RATIO;
    memcpy(&bits, &ratio, sizeof bits);
    int level = ((bits >> 23) - 127) >> 1;
    return CLAMP(level, 0, texture->level_count - 1);
}
