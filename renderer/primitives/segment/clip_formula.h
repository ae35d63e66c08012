// The part of a segment that can show.
#pragma once

#include "renderer/primitives/setup_formula.h"

// In view space. Its radius is `radius` view units and `pixels` samples, of which one is 0.
STRUCT(ViewSegment) {
    Float3 start, end;
    Floats radius, pixels;
};

// From 0 at the start to 1 at the end. It is empty unless from < to.
STRUCT(ClipRange) {
    Floats from, to;
};

// Keeps the part where a quantity, which is linear along the segment, is not below 0.
FORMULA ClipRange clip_keep(ClipRange cut, Floats at_start, Floats at_end) {
    Floats crossing = at_start / (at_start - at_end);
    cut.from = floats_choose(at_start < 0.0F, floats_max(crossing, cut.from), cut.from);
    cut.to = floats_choose(at_end < 0.0F, floats_min(crossing, cut.to), cut.to);
    cut.to = floats_choose(EITHER(at_start >= 0.0F, at_end >= 0.0F), cut.to, ZEROS);
    return cut;
}

// What lies within `radius` and `pixels` of the space that the picture sees.
FORMULA ClipRange clip_to_view(Projection proj, Float3 start, Float3 end, Floats radius,
                               Floats pixels) {
    Floats slope_x = (proj.center_x + pixels) * proj.per_focal;
    Floats slope_y = (proj.center_y + pixels) * proj.per_focal;
    Floats room_x = radius * floats_sqrt(1.0F + slope_x * slope_x * proj.perspective);
    Floats room_y = radius * floats_sqrt(1.0F + slope_y * slope_y * proj.perspective);
    Floats start_divisor = clip_w(proj, start.z), end_divisor = clip_w(proj, end.z);
    Floats start_x = slope_x * start_divisor + room_x, end_x = slope_x * end_divisor + room_x;
    Floats start_y = slope_y * start_divisor + room_y, end_y = slope_y * end_divisor + room_y;
    ClipRange cut = clip_keep(MAKE(ClipRange)(ZEROS, ONES), start_x + start.x, end_x + end.x);
    cut = clip_keep(cut, start_x - start.x, end_x - end.x);
    cut = clip_keep(cut, start_y + start.y, end_y + end.y);
    return clip_keep(cut, start_y - start.y, end_y - end.y);
}

// Exact at both ends.
FORMULA Float3 point_along(Float3 start, Float3 end, Floats along) {
    return float3_choose(along < 1.0F, float3_madd(start, float3_between(start, end), along), end);
}

// False for ends that are equal or not finite.
FORMULA Mask segment_exists(ViewSegment segment) {
    Float3 way = float3_between(segment.start, segment.end);
    Floats extent = floats_abs(way.x) + floats_abs(way.y) + floats_abs(way.z);
    Floats width = segment.radius + segment.pixels;
    return BOTH(BOTH(extent > 0.0F, width > 0.0F), extent + width < DEPTH_FAR);
}

// Whether it is under a pixel long, and so drawn as one. `girth` is as in rod_footprint().
FORMULA Mask segment_is_tiny(Projection proj, ScreenBounds bounds, Floats girth) {
    Floats side = floats_max(bounds.right - bounds.left, bounds.bottom - bounds.top);
    return side < (1.0F + girth) * proj.supersample;
}
