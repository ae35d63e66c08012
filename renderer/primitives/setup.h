// What every kind's `setup` kernel is made of. Each function fills a vector of lanes from `i` on.
#pragma once

#include "renderer/frame/depth_key.h"
#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/kind.h"
#include "renderer/primitives/light_formula.h"
#include "renderer/primitives/setup_formula.h"

SIMD_INLINE Float3 float3_spread(const float vector[3]) {
    return float3_of(floats_of(vector[0]), floats_of(vector[1]), floats_of(vector[2]));
}

SIMD_INLINE Projection item_projection(const Item *item) {
    const View *view = item->view;
    return (Projection){.focal = floats_of((float)view->focal),
                        .per_focal = floats_of(1 / (float)view->focal),
                        .center_x = floats_of((float)view->center[0]),
                        .center_y = floats_of((float)view->center[1]),
                        .supersample = floats_of((float)item->supersample),
                        .perspective = floats_of(view->orthographic ? 0 : 1),
                        .pixel_slope = float3_spread(view->pixel_scale),
                        .pixel_offset = floats_of(view->pixel_scale[3])};
}

SIMD_INLINE Lighting lighting_of(const ItemLight *light) {
    return (Lighting){float3_spread(light->toward), float3_spread(light->halfway),
                      floats_of(light->gloss), ONES, fill_light(light->toward[2])};
}

SIMD_INLINE Float3 float3_load(const Vectors *vectors, size_t i) {
    return float3_of(floats_load(vectors->x + i), floats_load(vectors->y + i),
                     floats_load(vectors->z + i));
}

SIMD_INLINE void float3_store(Vectors *vectors, size_t i, Float3 value) {
    floats_store(vectors->x + i, value.x);
    floats_store(vectors->y + i, value.y);
    floats_store(vectors->z + i, value.z);
}

SIMD_INLINE Float3 pose_position(const Pose *pose, size_t i) {
    return float3_of(floats_load(pose->x + i), floats_load(pose->y + i), floats_load(pose->z + i));
}

SIMD_INLINE void store_word(PrimitiveSetup *setups, size_t word, size_t i, Floats value) {
    floats_store(setups->words[word] + i, value);
}

// A formula's struct of numbers is kept in a footprint word for word.
#define FORMULA_WORDS(type) (sizeof(type) / sizeof(Floats))

SIMD_INLINE void store_formula(PrimitiveSetup *setups, size_t word, size_t i, const void *numbers,
                               size_t count) {
    for (size_t j = 0; j < count; j++)
        store_word(setups, word + j, i, ((const Floats *)numbers)[j]);
}

// Gives every lane one footprint's numbers.
SIMD_INLINE void spread_formula(void *numbers, const float *words, size_t count) {
    for (size_t j = 0; j < count; j++)
        ((Floats *)numbers)[j] = floats_of(words[j]);
}

SIMD_INLINE Band band_of(Float3 lanes) {
    return (Band){lanes.x[0], lanes.y[0], lanes.z[0]};
}

// Makes the bounds of the `tiny` lanes the one pixel that holds (x, y), and returns their stamps.
SIMD_INLINE Ints shrink_to_pixel(ScreenBounds *bounds, Ints tiny, Floats x, Floats y,
                                 const Item *item, Projection proj) {
    *bounds = bounds_shrink(proj, *bounds, tiny, x, y);
    int32_t columns = ((1 << item->supersample) - 1) * 0x1111;
    int32_t rows = (1 << STAMP * item->supersample) - 1;
    return tiny & (columns & rows);
}

// Fills all but the kind's own words. `left` is how many elements there are from `i` on.
SIMD_INLINE void store_bounds(PrimitiveSetup *setups, size_t i, size_t left, const Item *item,
                              Projection proj, ScreenBounds bounds, Ints stamp, Ints color,
                              Floats emission) {
    PixelBox box = bounds_pixels(proj, bounds);
    Ints visible = (Ints)((Bits)color >> 24) >= least_alpha(item->blend == BLEND_OPAQUE);
    Ints present = LANE_NUMBERS < (int32_t)left;
    if (item->light.stage == LIGHT_DEFERRED)
        color = (color & 0xffffff) | DEFERRED_STAMP << 24;
    ints_store(setups->shown + i, box.shows & visible & present);
    ints_store(setups->left + i, box.left);
    ints_store(setups->top + i, box.top);
    ints_store(setups->right + i, box.right - 1);
    ints_store(setups->bottom + i, box.bottom - 1);
    ints_store(setups->key + i, depth_keys(item, bounds.middle));
    ints_store(setups->stamp + i, stamp);
    ints_store(setups->words[WORD(FootprintHeader, nearest)] + i, depth_keys(item, bounds.nearest));
    ints_store(setups->words[WORD(FootprintHeader, color)] + i, color);
    if (item->blend == BLEND_ADDITIVE)
        store_word(setups, WORD(FootprintHeader, emission), i, emission);
}
