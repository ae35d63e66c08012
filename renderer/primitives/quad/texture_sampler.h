// Fetches the texels of a texture's frame for sampler_formula.h.
#pragma once

#include "renderer/model/texture.h"
#include "renderer/primitives/quad/sampler_formula.h"

typedef struct Sampler {
    const uint32_t *texels;
    bool alpha_test;
    MipSampler mip;
} Sampler;

SIMD_INLINE Sampler sampler_for(const Texture *texture, int frame, int level, bool alpha_test) {
    const MipLevel *at = &texture_levels(texture, alpha_test)[level];
    return (Sampler){texture_frame(texture, frame), alpha_test,
                     mip_sampler(ints_of(at->offset), ints_of(at->width), ints_of(at->height),
                                 ints_of(level), texture->nearest)};
}

SIMD_INLINE void sampler_set_levels(Sampler *sampler, const Texture *texture, Ints levels) {
    int32_t offsets[SIMD_WIDTH];
    for (int lane = 0; lane < SIMD_WIDTH; lane++)
        offsets[lane] = texture_levels(texture, sampler->alpha_test)[levels[lane]].offset;
    sampler->mip =
        mip_sampler(ints_load(offsets), mip_extent(texture->levels->width, levels),
                    mip_extent(texture->levels->height, levels), levels, texture->nearest);
}

SIMD_INLINE Colors sampler_read(const Sampler *sampler, Floats u, Floats v) {
    TexelQuad at = texel_quad(sampler->mip, u, v);
    Ints a, b, c, d;
    load_pairs(sampler->texels, at.index, &a, &b);
    if (!mask_bits((at.x | at.y) > 0))
        return colors_split(a);
    load_pairs(sampler->texels, at.index + sampler->mip.stride, &c, &d);
    return texels_filter(sampler->mip, at, a, b, c, d, sampler->alpha_test);
}
