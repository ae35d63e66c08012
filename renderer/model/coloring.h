// How an object's values become colours, for a legend or a shader.
#pragma once

#include "renderer/model/instant.h"

typedef struct Coloring {
    const Text *name;        // that `color_by` gives, or NULL for `value`
    const Texts *categories; // or NULL for numbers
    // A category's colour is colors[code % color_count]. Numbers run through them over `range`.
    const uint32_t *colors;
    size_t color_count;
    double range[2];
    bool log;
} Coloring;

// It borrows from the object, which must be settled. Without sprites_have_values(), it gives the
// style's colours and range, as a density of plain weights needs.
Coloring sprites_coloring(const Sprites *sprites);
