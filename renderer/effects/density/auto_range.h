// The range that a field takes when its style gives none.
#pragma once

#include "renderer/effects/density/resolve_stages.h"

// The range of one object in pictures of one size. Only live ones go on from it.
typedef struct HeldRange {
    FieldRange shown;
    int width, height;
    bool logarithmic, live;
} HeldRange;

// What the picture asks for, in the units of `resolve->values`. It reorders the extremes.
void range_of_picture(const Resolve *resolve, double range[2]);
// Moves `range` only as far as it must to stay close to `wanted`, so noise does not move it.
void range_follow(double range[2], const double wanted[2], bool logarithmic);
