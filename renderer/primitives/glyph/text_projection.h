// Where a row's caption lies in the picture: the maps between its pixels and the caption's own
// coordinates, which are in line heights from its top left.
#pragma once

#include "renderer/font/text_layout.h"
#include "renderer/primitives/quad/interpolate.h"

#include <cglm/mat3.h>

// Each map takes (x, y) to (map[0].p, map[1].p) / map[2].p, where p = (x, y, 1).
typedef struct TextProjection {
    float x, y;                // the pixel that both maps count from
    mat3 to_caption, to_pixel; // their divisors are above 0 in front of the eye
} TextProjection;

SIMD_INLINE TextProjection project_text(const Quad *quad, TextBlock caption) {
    TextProjection mapping = {.x = quad->x, .y = quad->y};
    for (int i = 0; i < 3; i++) {
        float w = quad->map.w[i];
        mapping.to_caption[0][i] = (quad->map.u[i] + w) * (caption.width / 2);
        mapping.to_caption[1][i] = (quad->map.v[i] + w) * (caption.height / 2);
        mapping.to_caption[2][i] = w;
    }
    glm_mat3_inv(mapping.to_caption, mapping.to_pixel);
    return mapping;
}

static inline float row_at(const float row[3], float x, float y) {
    return row[0] * x + row[1] * y + row[2];
}

// The square of how many lines a pixel spans, at a point of the caption.
static inline float text_coarseness(const TextProjection *mapping, float x, float y) {
    const vec3 *map = mapping->to_caption;
    float divisor = row_at(mapping->to_pixel[2], x, y), sum = 0;
    for (int i = 0; i < 2; i++) {
        float across = map[0][i] - x * map[2][i];
        float down = map[1][i] - y * map[2][i];
        sum += across * across + down * down;
    }
    return sum / 2 * divisor * divisor;
}

// The pixels that a rectangle of the caption may hold, as numbers that need not be whole.
static inline FloatRect text_pixels(const TextProjection *mapping, FloatRect box, bool tilted) {
    const vec3 *map = mapping->to_pixel;
    FloatRect pixels = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    int behind = 0;
    for (int i = 0; i < 4; i++) {
        float x = i & 1 ? box.right : box.left, y = i & 2 ? box.bottom : box.top;
        float divisor = tilted ? row_at(map[2], x, y) : 1;
        float across = row_at(map[0], x, y) / divisor + mapping->x;
        float down = row_at(map[1], x, y) / divisor + mapping->y;
        pixels = rect_union(pixels, (FloatRect){across, down, across, down});
        behind += !(divisor > 0);
    }
    if (!behind)
        return pixels;
    float far = behind < 4 ? INFINITY : -INFINITY; // one that runs past the eye may reach any edge
    return (FloatRect){-far, -far, far, far};
}
