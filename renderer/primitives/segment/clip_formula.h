// The part of a segment that can show.
#pragma once

#include "renderer/primitives/setup_formula.h"

// In view space. Its radius is `radius` view units and `pixels` samples, of which one is 0.
STRUCT(Stick) {
    Triple start, end;
    Floats radius, pixels;
};

// From 0 at the start to 1 at the end. It is empty unless from < to.
STRUCT(Cut) {
    Floats from, to;
};

// Keeps the part where a quantity, which is linear along the segment, is not below 0.
FORMULA Cut cut_keep(Cut cut, Floats at_start, Floats at_end) {
    Floats crossing = at_start / (at_start - at_end);
    cut.from = floats_choose(at_start < 0.0F, floats_max(crossing, cut.from), cut.from);
    cut.to = floats_choose(at_end < 0.0F, floats_min(crossing, cut.to), cut.to);
    cut.to = floats_choose(EITHER(at_start >= 0.0F, at_end >= 0.0F), cut.to, ZEROS);
    return cut;
}

// What lies within `radius` and `pixels` of the space that the picture sees.
FORMULA Cut cut_to_view(Lens lens, Triple start, Triple end, Floats radius, Floats pixels) {
    Floats slope_x = (lens.center_x + pixels) * lens.per_focal;
    Floats slope_y = (lens.center_y + pixels) * lens.per_focal;
    Floats room_x = radius * floats_sqrt(1.0F + slope_x * slope_x * lens.perspective);
    Floats room_y = radius * floats_sqrt(1.0F + slope_y * slope_y * lens.perspective);
    Floats start_divisor = lens_divisor(lens, start.z), end_divisor = lens_divisor(lens, end.z);
    Floats start_x = slope_x * start_divisor + room_x, end_x = slope_x * end_divisor + room_x;
    Floats start_y = slope_y * start_divisor + room_y, end_y = slope_y * end_divisor + room_y;
    Cut cut = cut_keep(MAKE(Cut)(ZEROS, ONES), start_x + start.x, end_x + end.x);
    cut = cut_keep(cut, start_x - start.x, end_x - end.x);
    cut = cut_keep(cut, start_y + start.y, end_y + end.y);
    return cut_keep(cut, start_y - start.y, end_y - end.y);
}

// Exact at both ends.
FORMULA Triple point_along(Triple start, Triple end, Floats along) {
    return triple_choose(along < 1.0F, triple_add(start, triple_from(start, end), along), end);
}

// False for ends that are equal or not finite.
FORMULA Mask stick_exists(Stick stick) {
    Triple way = triple_from(stick.start, stick.end);
    Floats extent = floats_abs(way.x) + floats_abs(way.y) + floats_abs(way.z);
    Floats width = stick.radius + stick.pixels;
    return BOTH(BOTH(extent > 0.0F, width > 0.0F), extent + width < DEPTH_FAR);
}

// Whether it is under a pixel long, and so drawn as one. `girth` is as in rod_footprint().
FORMULA Mask stick_is_tiny(Lens lens, Outline outline, Floats girth) {
    Floats side = floats_max(outline.right - outline.left, outline.bottom - outline.top);
    return side < (1.0F + girth) * lens.supersample;
}
