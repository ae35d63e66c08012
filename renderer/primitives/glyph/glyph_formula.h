// How a glyph's bitmap is sampled. `coarseness` is the square of how many lines a pixel spans.
#pragma once

#include "base/formula.h"
#include "renderer/font/glyph_lod_formula.h"

// Each doubling of the coarseness is one mip level, so the float's exponent gives it.
FORMULA int glyph_mip_level(float coarseness) {
    const float most = GLYPH_BITMAP_FINEST / GLYPH_BITMAP_LEAST_TEXELS;
    int exponent = (float_bits(coarseness * (most * most)) >> 23) - 127;
    return CLAMP(exponent, 0, GLYPH_BITMAP_LEVELS - 1);
}

// What steepens the ramp at an edge to the width of a pixel.
FORMULA float glyph_gain(float coarseness) {
    float gain = GLYPH_BITMAP_RAMP / GLYPH_BITMAP_FINEST / sqrtf(coarseness);
    return MAX(gain, 1.0F);
}

// From the upper texels `a` and `b` and the lower `c` and `d`, which are bytes.
FORMULA Floats glyph_coverage(Floats a, Floats b, Floats c, Floats d, Floats rightward,
                              Floats downward, float gain) {
    Floats upper = a + (b - a) * rightward, lower = c + (d - c) * rightward;
    Floats soft = upper + (lower - upper) * downward;
    Floats steep = (soft - 127.5F) * (gain / 255.0F) + 0.5F;
    return floats_min(floats_max(steep, ZEROS), ONES);
}
