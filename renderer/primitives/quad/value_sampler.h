// Fetches the numbers of a texture's frame for value_formula.h, and then their colours.
#pragma once

#include "base/color.h"
#include "renderer/primitives/quad/texture_sampler.h"
#include "renderer/primitives/quad/value_formula.h"

typedef struct ValueColors {
    ValueScale scale;
    const uint32_t *colors;
} ValueColors;

static inline ValueColors value_colors_for(const Texture *texture, const Style *style) {
    size_t count;
    return (ValueColors){texture_value_scale(texture, style), style_colormap(style, &count)};
}

SIMD_INLINE DoubleWords load_doubles(const uint32_t *words, Ints index) {
    DoubleWords value;
    load_pairs(words, index, &value.low, &value.high);
    return value;
}

// Returns straight colours.
SIMD_INLINE Ints sampler_read_values(const Sampler *sampler, const ValueColors *colors, Floats u,
                                     Floats v) {
    const MipSampler *mip = &sampler->mip;
    const uint32_t *words = sampler->texels;
    ValueQuad at = value_quad(mip->stride - 1, to_ints(mip->height), mip->weights == 0, u, v);
    Ints upper = mip->offset + at.word, lower = upper + 2 * mip->stride;
    Ints index = value_color_index(colors->scale, at, load_doubles(words, upper),
                                   load_doubles(words, upper + 2), load_doubles(words, lower),
                                   load_doubles(words, lower + 2));
    uint32_t found[SIMD_WIDTH];
    ints_store(found, ints_max(index, ints_of(0)));
    for (int lane = 0; lane < SIMD_WIDTH; lane++)
        found[lane] = colors->colors[found[lane]];
    Ints color =
        choose(index == VALUE_UNDER, ints_of((int32_t)colors->scale.under), ints_load(found));
    color = choose(index == VALUE_OVER, ints_of((int32_t)colors->scale.over), color);
    return color & (index != VALUE_CLEAR);
}

// The colour at the top left of a level. That of the last is the whole frame's.
static inline uint32_t value_corner_color(const Texture *texture, const Style *style, int frame,
                                          int level) {
    const Sampler sampler = sampler_for(texture, frame, level, false);
    const ValueColors colors = value_colors_for(texture, style);
    return (uint32_t)sampler_read_values(&sampler, &colors, floats_of(-1), floats_of(-1))[0];
}
