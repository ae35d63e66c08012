#include "renderer/model/color_scale.h"

#include "base/color.h"
#include "renderer/model/row_formula.h"

#include <float.h>

ColorScale sprites_number_scale(const Sprites *sprites) {
    ColorScale coloring = {.log = sprites->style.norm == NORM_LOG};
    coloring.colors = style_colormap(&sprites->style, &coloring.color_count);
    if (sprites->style.colors && sprites->style.colors->given_extremes)
        coloring.extremes = sprites->style.colors->extremes;
    sprites_value_range(sprites, coloring.range);
    return coloring;
}

ColorScale sprites_color_scale(const Sprites *sprites) {
    const DataColumn *data_column = sprites_data_column(sprites, sprites_value_column(sprites));
    const List *palette = sprites->derived.palette;
    ColorScale coloring = sprites_number_scale(sprites);
    coloring.name = data_column ? data_column->name : NULL;
    coloring.categories = data_column ? data_column->texts : NULL;
    if (palette) {
        coloring.colors = palette->items;
        coloring.color_count = palette->count;
        coloring.extremes = NULL;
    }
    return coloring;
}

RangeLimits color_scale_limits(const ColorScale *coloring, bool of_floats) {
    bool falls = coloring->range[0] > coloring->range[1];
    double low = coloring->range[falls], high = coloring->range[!falls];
    return (RangeLimits){of_floats ? fmin(low, (float)low) : low,
                         of_floats ? fmax(high, (float)high) : high,
                         coloring->extremes[falls ? EXTREME_OVER : EXTREME_UNDER],
                         coloring->extremes[falls ? EXTREME_UNDER : EXTREME_OVER]};
}

Ramp color_scale_ramp(const ColorScale *coloring) {
    double low = coloring->log ? log2(coloring->range[0]) : coloring->range[0];
    double high = coloring->log ? log2(coloring->range[1]) : coloring->range[1];
    // A range of no width puts its one value in the middle.
    return low == high ? (Ramp){low, 1e300, 0.5} : (Ramp){low, 1 / (high - low), 0};
}

uint32_t colormap_color(const uint32_t *colors, size_t count, double u) {
    return isnan(u) ? COLORMAP_NAN : colors[colormap_index(u, (double)(count - 1))];
}

// Whether floats place a value to well within one colour.
static bool suits_floats(const ColorScale *coloring, Ramp ramp) {
    double steps = fabs(ramp.factor) * (double)coloring->color_count;
    double magnitude = fabs(ramp.start) + (coloring->log ? 10 : 0);
    bool normal = !coloring->log || MIN(coloring->range[0], coloring->range[1]) > FLT_MIN;
    return normal && steps > 1e-30 && steps < 1e30 && magnitude * steps < 1e5;
}

// To within 2e-6, for normal numbers above 0.
SIMD_INLINE Floats quick_log2(Floats value) {
    enum { ROOT_HALF = 0x3f3504f3 };
    Ints exponent = (Ints)((Bits)value - ROOT_HALF) >> 23;
    Floats mantissa = (Floats)((Bits)value - ((Bits)exponent << 23)); // near 1
    Floats ratio = (mantissa - 1) / (mantissa + 1);
    Floats square = ratio * ratio;
    Floats series = 2.88539008F + square * (0.96179669F + square * 0.57707802F);
    return to_floats(exponent) + ratio * series;
}

// Returns how many it did, which is all the whole vectors.
static size_t color_floats(const ColorScale *coloring, Ramp ramp, const UnalignedFloat *values,
                           size_t count, uint32_t *colors) {
    float last = (float)(coloring->color_count - 1);
    float start = (float)ramp.start, factor = (float)(ramp.factor * last);
    size_t whole = count / SIMD_WIDTH * SIMD_WIDTH;
    int32_t places[RUN_ROWS];
    Ints unordered = {0};
    for (size_t i = 0; i < whole; i += SIMD_WIDTH) {
        Floats value = (Floats)ints_load(values + i);
        Ints number = floats_abs(value) <= INFINITY;
        Floats scaled = value;
        if (coloring->log)
            scaled = (Floats)choose(value > 0, (Ints)quick_log2(value), (Ints)floats_of(-INFINITY));
        Floats place = (Floats)((Ints)((scaled - start) * factor + 0.5F) & number);
        ints_store(places + i,
                   to_ints(floats_min(floats_max(place, floats_of(0)), floats_of(last))));
        unordered |= ~number;
    }
    for (size_t i = 0; i < whole; i++)
        colors[i] = coloring->colors[places[i]];
    for (size_t i = 0, end = mask_bits(unordered) ? whole : 0; i < end; i++)
        colors[i] = isnan(values[i]) ? COLORMAP_NAN : colors[i];
    return whole;
}

static void color_numbers(const ColorScale *coloring, const Chunk *chunk, size_t row, size_t count,
                          uint32_t *colors) {
    Ramp ramp = color_scale_ramp(coloring);
    if (chunk->type == CHUNK_F4 && suits_floats(coloring, ramp)) {
        // The last few go through the same arithmetic, so a colour does not depend on its run.
        const UnalignedFloat *floats = (const UnalignedFloat *)chunk->data + row;
        size_t done = color_floats(coloring, ramp, floats, count, colors);
        float rest[SIMD_WIDTH] = {0};
        uint32_t rest_colors[SIMD_WIDTH];
        memcpy(rest, floats + done, (count - done) * sizeof *rest);
        color_floats(coloring, ramp, rest, done < count ? SIMD_WIDTH : 0, rest_colors);
        memcpy(colors + done, rest_colors, (count - done) * sizeof *colors);
        return;
    }
    double values[RUN_ROWS];
    chunk_read(chunk, row, count, values);
    for (size_t i = 0; coloring->log && i < count; i++)
        values[i] = values[i] <= 0 ? -INFINITY : log2(values[i]);
    for (size_t i = 0; i < count; i++) {
        double u = (values[i] - ramp.start) * ramp.factor + ramp.middle;
        colors[i] = colormap_color(coloring->colors, coloring->color_count, u);
    }
}

static void color_extremes(const ColorScale *coloring, const Chunk *chunk, size_t row, size_t count,
                           uint32_t *colors) {
    RangeLimits limits = color_scale_limits(coloring, chunk->type == CHUNK_F4);
    double values[RUN_ROWS];
    chunk_read(chunk, row, count, values);
    for (size_t i = 0; i < count; i++) {
        colors[i] = values[i] < limits.low ? limits.below : colors[i];
        colors[i] = values[i] > limits.high ? limits.above : colors[i];
        colors[i] = isnan(values[i]) ? coloring->extremes[EXTREME_BAD] : colors[i];
    }
}

static void color_categories(const ColorScale *coloring, const UnalignedFloat *codes, size_t count,
                             uint32_t *colors) {
    uint32_t size = (uint32_t)coloring->color_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = (uint32_t)(int32_t)codes[i];
        colors[i] = coloring->colors[code < size ? code : code % size];
    }
}

void color_scale_apply(const ColorScale *coloring, const Chunk *values, size_t first, size_t count,
                       uint32_t *colors) {
    if (coloring->categories)
        color_categories(coloring, (const UnalignedFloat *)values->data + first, count, colors);
    else
        color_numbers(coloring, values, first, count, colors);
    if (coloring->extremes)
        color_extremes(coloring, values, first, count, colors);
}

void animated_row_colors(const AnimatedObject *now, size_t row, size_t count, uint32_t *colors) {
    const Sprites *sprites = now->sprites;
    const Chunk *values = sprites_chunk(sprites, sprites_value_column(sprites), row);
    const Chunk *own = sprites_chunk(sprites, COLUMN_COLOR, row);
    if (values) {
        ColorScale coloring = sprites_color_scale(sprites);
        color_scale_apply(&coloring, values, row % BLOCK_ROWS, count, colors);
    } else if (own) {
        rows_read_colors(sprites, now->time, row, count, colors);
    } else {
        memset(colors, 0xff, count * sizeof *colors);
    }
}

uint32_t animated_tint(const AnimatedObject *now) {
    double rgba[4] = {1, 1, 1, 1};
    if (!sprites_have_values(now->sprites) && !now->sprites->widths[COLUMN_COLOR])
        memcpy(rgba, now->color, sizeof rgba);
    rgba[3] *= now->opacity;
    return color_pack(rgba);
}
