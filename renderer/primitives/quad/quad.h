// One sprite's footprint on the screen. shaders/quad.glsl is this file's twin.
#pragma once

#include "renderer/frame/depth.h"
#include "renderer/frame/pose.h"
#include "renderer/frame/screen_formula.h"

static inline void pose_whole(Pose *pose, const Span *span, size_t row, size_t count) {
    pose_place(pose, span, row, count);
    pose_dress(pose, span, row, count);
    pose_turn(pose, span, row, count);
}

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

// The level for a squared number of texels to a pixel, from the float's exponent.
static inline int level_for(const Texture *texture, float ratio) {
    int32_t bits;
    ratio *= 4 / LEVEL_RATIO;
    memcpy(&bits, &ratio, sizeof bits);
    int level = ((bits >> 23) - 127) >> 1;
    return CLAMP(level, 0, texture->level_count - 1);
}
