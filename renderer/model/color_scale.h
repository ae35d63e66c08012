// How an object's values become colours, for a legend or a shader.
#pragma once

#include "renderer/model/animation.h"

typedef struct ColorScale {
    const Text *name;              // that `color_by` gives, or NULL for `value`
    const StringTable *categories; // or NULL for numbers
    // A category's colour is colors[code % color_count]. Numbers run through them over `range`.
    const uint32_t *colors;
    size_t color_count;
    double range[2];
    bool log;
} ColorScale;

// It borrows from the object, which must have up-to-date stats. Without sprites_have_values(), it
// gives the style's colours and range, as a density of plain weights needs.
ColorScale sprites_color_scale(const Sprites *sprites);

// A value, or its log2, is at (x - start) * factor + middle of the way through the colours.
typedef struct Ramp {
    double start, factor, middle;
} Ramp;

Ramp color_scale_ramp(const ColorScale *coloring);
// `u` runs from 0 to 1, and is clamped.
uint32_t colormap_color(const uint32_t *colors, size_t count, double u);
