#include "renderer/model/value_texture.h"

#include <float.h>
#include <math.h>

ValueScale texture_value_scale(const Texture *texture, const Style *style) {
    double range[2];
    size_t count;
    texture_value_range(texture, style, range);
    const uint32_t *colors = style_colormap(style, &count);
    const uint32_t *extremes = style->colors ? style->colors->extremes : NULL;
    // Over a narrow range a logarithm is straight, and a difference is the more precise.
    const bool log = style->norm == NORM_LOG && fabs(range[1] / range[0] - 1) > 0.01;
    const int exponent =
        ilogb(fmax(log ? range[0] : fmax(fabs(range[0]), fabs(range[1])), DBL_MIN));
    const double low = ldexp(range[0], -exponent);
    const double width = log ? log2(range[1]) - log2(range[0]) : ldexp(range[1], -exponent) - low;
    ValueScale scale = {.exponent = exponent + 1023,
                        .logarithmic = log,
                        // A range of no width has its one value in the middle.
                        .factor = width != 0 ? (float)(1 / width) : 1e18F,
                        .middle = log          ? (float)(-log2(low) / width)
                                  : width != 0 ? 0
                                               : 0.5F,
                        .margin = 1e-4F + (log ? 2e-5F / (float)fabs(width) : 0),
                        .color_count = (int32_t)count,
                        .under = extremes ? extremes[EXTREME_UNDER] : colors[0],
                        .over = extremes ? extremes[EXTREME_OVER] : colors[count - 1]};
    if (!log)
        memcpy(scale.start, range, sizeof scale.start);
    return scale;
}
