// Reads a frame of a texture, in integers, so that every back end filters alike.
#pragma once

#include "base/simd.h"
#include "renderer/model/alpha_test_mipmaps.h"
#include "renderer/model/texture.h"

// Each lane has a level of its own.
typedef struct Sampler {
    const uint32_t *texels;
    Ints offset, stride;
    Ints weights; // 255, or 0 for the nearest texel
    Floats width, height;
    bool cutout;  // it is for the alpha test
    Ints reduced; // a mask: its level is not the first
} Sampler;

SIMD_INLINE Sampler sampler_for(const Texture *texture, int frame, int level, bool cutout) {
    const MipLevel *at = &texture_levels(texture, cutout)[level];
    return (Sampler){.texels = texture_frame(texture, frame),
                     .offset = ints_of(at->offset),
                     .stride = ints_of(at->width + 1),
                     .weights = ints_of(texture->nearest && !level ? 0 : 255),
                     .width = floats_of((float)at->width),
                     .height = floats_of((float)at->height),
                     .cutout = cutout,
                     .reduced = ints_of(level) > 0};
}

SIMD_INLINE void sampler_set_levels(Sampler *sampler, const Texture *texture, Ints levels) {
    int32_t offsets[SIMD_WIDTH];
    for (int lane = 0; lane < SIMD_WIDTH; lane++)
        offsets[lane] = texture_levels(texture, sampler->cutout)[levels[lane]].offset;
    Ints round_up = (ints_of(1) << levels) - 1;
    Ints width = (texture->levels->width + round_up) >> levels;
    sampler->offset = ints_load(offsets);
    sampler->stride = width + 1;
    sampler->reduced = levels > 0;
    sampler->weights = texture->nearest ? sampler->reduced & 255 : ints_of(255);
    sampler->width = to_floats(width);
    sampler->height = to_floats((texture->levels->height + round_up) >> levels);
}

// A texel coordinate with 8 bits of fraction, kept inside the level even for a NaN.
SIMD_INLINE Ints texel_coordinate(Floats u, Floats size, Ints weights) {
    Floats at = u * (size * 128) + (size * 128 - to_floats(weights & 128));
    return to_ints(floats_min(floats_max(at, floats_of(0)), size * 256 - 256));
}

// Filtering would shrink lone solid texels and lone holes, so where the nearest texel is either, it
// decides the alpha test.
SIMD_INLINE Colors keep_coverage(Colors filtered, Ints nearest, Ints reduced) {
    Ints sure = choose(colors_alpha(filtered) < CUTOUT_ALPHA, ints_of(255), ints_of(0));
    Ints overruled = reduced & ((Ints)((Bits)nearest >> 24) == sure);
    return colors_split(choose(overruled, nearest, colors_join(filtered)));
}

// `u` and `v` run from -1 to 1.
SIMD_INLINE Colors sampler_read(const Sampler *sampler, Floats u, Floats v) {
    Ints x = texel_coordinate(u, sampler->width, sampler->weights);
    Ints y = texel_coordinate(v, sampler->height, sampler->weights);
    Ints index = sampler->offset + (y >> 8) * sampler->stride + (x >> 8), left, right;
    x &= sampler->weights;
    y &= sampler->weights;
    load_pairs(sampler->texels, index, &left, &right);
    if (!mask_bits((x | y) > 0))
        return colors_split(left);
    Colors upper = colors_mix(colors_split(left), colors_split(right), x);
    Ints above = choose(x < 128, left, right);
    load_pairs(sampler->texels, index + sampler->stride, &left, &right);
    Colors lower = colors_mix(colors_split(left), colors_split(right), x);
    Colors filtered = colors_mix(upper, lower, y);
    if (!sampler->cutout)
        return filtered;
    Ints nearest = choose(y < 128, above, choose(x < 128, left, right));
    return keep_coverage(filtered, nearest, sampler->reduced);
}
