// Filters a texture of numbers, and finds the result's colour. The texels are doubles, which a
// shader may not have, so each is split into two floats and the range's start is taken off first.
#pragma once

#include "base/formula.h"
#include "renderer/model/value_texture.h"

// What value_color_index() gives in place of an index.
#define VALUE_CLEAR (-1)
#define VALUE_UNDER (-2)
#define VALUE_OVER (-3)

STRUCT(DoubleWords) {
    Ints low, high;
};

// Four texels: the word of the upper left from its level's start, and the weights of the right and
// the lower.
STRUCT(ValueQuad) {
    Ints word;
    Floats right, down;
};

FORMULA Floats value_coordinate(Floats u, Floats size, Mask nearest) {
    Floats at = floats_min(floats_max((u + 1.0F) * size * 0.5F - 0.5F, ZEROS), size - 1.0F);
    return floats_choose(nearest, to_floats(to_ints(at + 0.5F)), at);
}

// `u` and `v` run from -1 to 1.
FORMULA ValueQuad value_quad(Ints width, Ints height, Mask nearest, Floats u, Floats v) {
    Floats x = value_coordinate(u, to_floats(width), nearest);
    Floats y = value_coordinate(v, to_floats(height), nearest);
    Ints column = to_ints(x), row = to_ints(y);
    return MAKE(ValueQuad)(2 * (row * (width + 1) + column), x - to_floats(column),
                           y - to_floats(row));
}

FORMULA Ints words_exponent(DoubleWords value) {
    return (value.high >> 20) & 0x7ff;
}

FORMULA Mask words_are_number(DoubleWords value) {
    return (value.high & 0x7fffffff) <= 0x7ff00000;
}

STRUCT(FloatPair) {
    Floats high, low;
};

// In units of 2^(exponent - 1023). One that is too large, or infinite, stops at about 2^60.
FORMULA FloatPair words_split(DoubleWords value, Ints exponent) {
    Ints biased = ints_min(words_exponent(value) - exponent + 127, ints_of(187));
    biased = choose(words_exponent(value) > 0, ints_max(biased, ints_of(0)), ints_of(0));
    Floats unit = floats_of_bits((value.high & ~0x7fffffff) | biased << 23);
    Ints upper = (value.high & 0xfffff) << 3 | ((value.low >> 29) & 7);
    Floats lower = to_floats(value.low & 0x1fffffff) * 2.220446049250313e-16F;
    return MAKE(FloatPair)(unit * floats_of_bits(upper | 0x3f800000), unit * lower);
}

// The limit changes nothing, but keeps a shader's compiler from reordering the sum.
FORMULA Floats words_from(FloatPair start, DoubleWords value, Ints exponent) {
    FloatPair parts = words_split(value, exponent);
    return floats_min(parts.high - start.high, floats_of(1e30F)) + (parts.low - start.low);
}

// `a` and `b` are the upper texels, and `c` and `d` the lower. A place is clear if its nearest is
// NaN, and any other NaN is left out of the mean.
FORMULA Ints value_color_index(ValueScale scale, ValueQuad at, DoubleWords a, DoubleWords b,
                               DoubleWords c, DoubleWords d) {
    DoubleWords texels[4];
    texels[0] = a;
    texels[1] = b;
    texels[2] = c;
    texels[3] = d;
    Floats weights[4], total = ZEROS, sum = ZEROS;
    Ints exponent = ints_of(scale.logarithmic != 0 ? 0 : scale.exponent);
    Mask clear = mask_of(false);
    for (int i = 0; i < 4; i++) {
        Floats across = (i & 1) != 0 ? at.right : 1.0F - at.right;
        Floats down = (i & 2) != 0 ? at.down : 1.0F - at.down;
        Mask present = words_are_number(texels[i]);
        clear = EITHER(clear, BOTH(NOT(present), BOTH(across >= 0.5F, down >= 0.5F)));
        weights[i] = floats_choose(present, across * down, ZEROS);
        // A log scale may span more than floats do, so its unit is that of the largest texel.
        if (scale.logarithmic != 0)
            exponent =
                choose(weights[i] > 0.0F, ints_max(exponent, words_exponent(texels[i])), exponent);
    }
    DoubleWords start_words = MAKE(DoubleWords)(ints_of(scale.start[0]), ints_of(scale.start[1]));
    FloatPair start = words_split(start_words, exponent);
    for (int i = 0; i < 4; i++) {
        sum += weights[i] * words_from(start, texels[i], exponent);
        total += weights[i];
    }
    Floats x = sum / floats_max(total, floats_of(0.125F));
    if (scale.logarithmic != 0)
        x = floats_choose(x > 1e-30F, to_floats(exponent - scale.exponent) + floats_log2(x),
                          floats_of(-1e9F));
    Floats place = x * scale.factor + scale.middle;
    Floats within = floats_min(floats_max(place, ZEROS), ONES);
    Ints index = to_ints(within * to_floats(ints_of(scale.color_count - 1)) + 0.5F);
    index = choose(place < -scale.margin, ints_of(VALUE_UNDER), index);
    index = choose(place > 1.0F + scale.margin, ints_of(VALUE_OVER), index);
    return choose(clear, ints_of(VALUE_CLEAR), index);
}
