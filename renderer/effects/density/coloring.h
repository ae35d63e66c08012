// A field's range and colours, which both back ends choose from a summary of its pixels, and what
// outlasts its pass.
#pragma once

#include "renderer/effects/density/auto_range.h"
#include "renderer/effects/effects.h"

// A value's place is its distance from the range's start, or the log2 of its ratio to that, times
// `scale`. See color_formula.h.
typedef struct Coloring {
    double range[2]; // of a pixel's weight, or of its mean
    double scale;
    bool logarithmic, single;
    // Premultiplied. After `color_count` come a clear one and those of under and over, by Extreme.
    // Categories have a ramp from clear to white, which a pixel's mean colour multiplies.
    const uint32_t *colors;
    int color_count;
    bool has_extremes;
} Coloring;

// False if the style gives both ends of the range.
bool field_needs_summary(const Field *field);
// `summary` may be empty unless it is needed. These are false when memory runs out.
bool coloring_init(Coloring *coloring, Field *field, Densities *state, FieldSummary *summary);

// Whether the drawing asks for its numbers. Those are one object's: if a pass has others too, that
// object's part is summed again by itself.
bool field_is_wanted(const Field *field);
// Keeps them for densities_read(). Level 0 holds all of them, with means in place of moments.
bool field_keep(const Field *field, Densities *state);
