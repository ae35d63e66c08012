// Depths compare as 30-bit keys, of which the lesser is nearer. A key is a float's bits, ordered as
// the floats are: there is no far plane and no range to choose.
#pragma once

#include "base/simd.h"
#include "renderer/frame/plan.h"

SIMD_INLINE Ints depth_keys(const Item *item, Floats z) {
    Ints bits = (Ints)(z + 0.0F); // makes -0 equal to 0
    Bits ordered = (Bits)(bits ^ ((bits >> 31) | INT32_MIN));
    return (Ints)((ordered >> 2 & ~item->rank_mask) | item->rank);
}

static inline uint32_t depth_key(const Item *item, float z) {
    return (uint32_t)depth_keys(item, floats_of(z))[0];
}

// In view units.
SIMD_INLINE Floats key_depths(Ints keys) {
    Ints ordered = (Ints)((Bits)keys << 2);
    return (Floats)choose(ordered < 0, ordered & INT32_MAX, ~ordered);
}

static inline float key_depth(uint32_t key) {
    uint32_t ordered = key << 2;
    uint32_t bits = ordered ^ ((uint32_t)((int32_t)~ordered >> 31) | 0x80000000U);
    float depth;
    memcpy(&depth, &bits, sizeof depth);
    return depth;
}

// The distance along the view that a key stands for: 0 on the screen, and in texels in a shadow
// map.
static inline float layer_distance(const Layer *layer, uint32_t key) {
    return (float)(key_depth(key & ~layer->rank_mask) * layer->unit + layer->eye_depth);
}
