// How an object's values become colours, for a legend or a shader.
#pragma once

#include "renderer/model/animation.h"

typedef struct ColorScale {
    const Text *name;              // that `color_by` gives, or NULL for `value`
    const StringTable *categories; // or NULL for numbers
    // A category's colour is colors[code % color_count]. Numbers run through them over `range`.
    const uint32_t *colors;
    size_t color_count;
    const uint32_t *extremes; // of numbers, by Extreme; NULL if the colormap was given none
    double range[2];
    bool log;
} ColorScale;

// It borrows from the object, which must have up-to-date stats. Without sprites_have_values(), it
// gives the style's colours and range, as a density of plain weights needs.
ColorScale sprites_color_scale(const Sprites *sprites);

// The same for numbers that are not the rows': those of links and of faces.
ColorScale sprites_number_scale(const Sprites *sprites);
// The colours of up to RUN_ROWS numbers or codes of a chunk, from its row `first` on.
void color_scale_apply(const ColorScale *coloring, const Chunk *values, size_t first, size_t count,
                       uint32_t *colors);

// A value under `low` or over `high` is out of range. For a column of floats they take in the
// floats that are nearest to the range's ends, so that a value which was clipped to an end is
// within.
typedef struct RangeLimits {
    double low, high;
    uint32_t below, above; // the colours
} RangeLimits;

// For a scale with extremes.
RangeLimits color_scale_limits(const ColorScale *coloring, bool of_floats);

// A value, or its log2, is at (x - start) * factor + middle of the way through the colours.
typedef struct Ramp {
    double start, factor, middle;
} Ramp;

Ramp color_scale_ramp(const ColorScale *coloring);
// `u` runs from 0 to 1, and is clamped.
uint32_t colormap_color(const uint32_t *colors, size_t count, double u);
