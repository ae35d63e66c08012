// Bilinear filtering of one mip level. It is done in integers, so no driver filters differently.
#pragma once

#include "base/formula.h"
#include "renderer/frame/screen_formula.h"
#include "renderer/model/alpha_test_mipmaps.h"

// For a squared number of texels to a pixel, from the float's exponent.
FORMULA Ints mip_level_for(Floats minification, int last) {
    Ints level = ((floats_bits(minification * (4.0F / LEVEL_RATIO)) >> 23) - 127) >> 1;
    return ints_min(ints_max(level, ints_of(0)), ints_of(last));
}

// The width or height of a level, from that of level 0.
FORMULA Ints mip_extent(int full, Ints level) {
    return (full + (ints_of(1) << level) - 1) >> level;
}

// Each lane has a level of its own.
STRUCT(MipSampler) {
    Ints offset, stride;
    Ints weights; // 255, or 0 for the nearest texel
    Floats width, height;
    Mask reduced; // it is not level 0
};

FORMULA MipSampler mip_sampler(Ints offset, Ints width, Ints height, Ints level, bool nearest) {
    Ints weights = nearest ? choose(level > 0, ints_of(255), ints_of(0)) : ints_of(255);
    return MAKE(MipSampler)(offset, width + 1, weights, to_floats(width), to_floats(height),
                            level > 0);
}

// A texel coordinate with 8 bits of fraction, kept inside the level even for a NaN.
FORMULA Ints texel_coordinate(Floats u, Floats size, Ints weights) {
    Floats at = u * (size * 128.0F) + (size * 128.0F - to_floats(weights & 128));
    return to_ints(floats_min(floats_max(at, ZEROS), size * 256.0F - 256.0F));
}

// Four texels: the index of the upper left, and the weights of the right and the lower, out of 256.
STRUCT(TexelQuad) {
    Ints index, x, y;
};

// `u` and `v` run from -1 to 1.
FORMULA TexelQuad texel_quad(MipSampler mip, Floats u, Floats v) {
    Ints x = texel_coordinate(u, mip.width, mip.weights);
    Ints y = texel_coordinate(v, mip.height, mip.weights);
    Ints index = mip.offset + (y >> 8) * mip.stride + (x >> 8);
    return MAKE(TexelQuad)(index, x & mip.weights, y & mip.weights);
}

// `a` and `b` are the upper texels, and `c` and `d` the lower. Filtering would shrink lone solid
// texels and lone holes, so where the nearest texel is either, it decides an `alpha_test`.
FORMULA Colors texels_filter(MipSampler mip, TexelQuad at, Ints a, Ints b, Ints c, Ints d,
                             bool alpha_test) {
    Colors upper = colors_mix(colors_split(a), colors_split(b), at.x);
    Colors lower = colors_mix(colors_split(c), colors_split(d), at.x);
    Colors filtered = colors_mix(upper, lower, at.y);
    if (alpha_test) {
        Ints nearest = choose(at.y < 128, choose(at.x < 128, a, b), choose(at.x < 128, c, d));
        Ints sure = choose(colors_alpha(filtered) < CUTOUT_ALPHA, ints_of(255), ints_of(0));
        Mask overruled = BOTH(mip.reduced, colors_alpha(colors_split(nearest)) == sure);
        filtered = colors_split(choose(overruled, nearest, colors_join(filtered)));
    }
    return filtered;
}
