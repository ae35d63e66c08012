// A texture of numbers takes its colours from the object that shows it.
#pragma once

#include "renderer/model/sprites.h"

#include <math.h>

static inline bool texture_has_values(const Texture *texture) {
    return texture && texture->has_values;
}

static inline bool object_shows_values(Object object) {
    return texture_has_values(object.texture) && !sprites_texts(object.sprites) &&
           object.sprites->style.blend != BLEND_DENSITY;
}

// The style's range, or else that of the finite numbers. On a log scale both ends are above 0.
static inline void texture_value_range(const Texture *texture, const Style *style,
                                       double range[2]) {
    const bool log = style->norm == NORM_LOG;
    const double least = log ? texture->least_positive : texture->least;
    const bool any = least <= texture->greatest;
    range[0] = style->has_range ? style->range[0] : any ? least : log ? 1 : 0;
    range[1] = style->has_range ? style->range[1] : any ? texture->greatest : log ? 10 : 1;
}

// How an object colours the numbers. Shaders have it as a record, word for word.
// clang-format off
#define VALUE_SCALE_FIELDS(R, ONE, VECTOR, ARRAY) \
    /* A number's place along the colours is (x - start) * factor + middle, with x and start in */ \
    /* units of 2^(exponent - 1023). On a log scale x is its log2 in those units, and start 0. */ \
    VECTOR(R, int32_t, start, 2) /* a double's low and high words */ \
    ONE(R, int32_t, exponent) ONE(R, int32_t, logarithmic) \
    ONE(R, float, factor) ONE(R, float, middle) \
    ONE(R, float, margin) /* a place this far past an end is still within the range */ \
    ONE(R, int32_t, color_count) ONE(R, uint32_t, under) ONE(R, uint32_t, over) \
    ONE(R, int32_t, colors) /* in a shader, their address */
#define VALUE_SCALE_ONE(R, type, name) type name;
#define VALUE_SCALE_VECTOR(R, type, name, size) type name[size];
// clang-format on

typedef struct ValueScale {
    VALUE_SCALE_FIELDS(, VALUE_SCALE_ONE, VALUE_SCALE_VECTOR, )
} ValueScale;

ValueScale texture_value_scale(const Texture *texture, const Style *style);
