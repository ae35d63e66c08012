// A rod or an arrow: solids that each pixel's ray is cast at.
#pragma once

#include "renderer/primitives/segment/clip_formula.h"

// An arrow's head, in radii of its shaft. It takes at most HEAD_SHARE of the whole length.
#define HEAD_RADIUS 2.2F
#define HEAD_LENGTH 6.0F
#define HEAD_SHARE 0.6F

// In view units. The radii differ where it keeps a width in pixels, as it does at one pixel.
STRUCT(Rod) {
    Float3 start, end;
    Floats start_radius, end_radius;
};

FORMULA Floats rod_radius_at(Projection proj, ViewSegment segment, Float3 at) {
    Floats per_pixel = floats_max(clip_w(proj, at.z), ZEROS) * proj.per_focal;
    return floats_max(segment.radius + segment.pixels * pixel_scale(proj, at) * per_pixel,
                      0.5F * proj.supersample * per_pixel);
}

FORMULA Rod rod_of(Projection proj, ViewSegment segment) {
    return MAKE(Rod)(segment.start, segment.end, rod_radius_at(proj, segment, segment.start),
                     rod_radius_at(proj, segment, segment.end));
}

// A circle, in samples, that holds the picture of a ball.
STRUCT(Circle) {
    Floats x, y, radius;
    Mask ahead; // the ball is wholly before the eye; else the rest means nothing
};

FORMULA Circle circle_about(Projection proj, Float3 center, Floats radius) {
    Floats divisor = clip_w(proj, center.z), nearest = clip_w(proj, center.z - radius);
    Floats across = center.x / divisor, down = center.y / divisor;
    Floats stretch = floats_sqrt(1.0F + (across * across + down * down) * proj.perspective);
    Mask ahead = BOTH(nearest > 0.01F * divisor * proj.perspective, nearest > DEPTH_NEAR);
    return MAKE(Circle)(across * proj.focal + proj.center_x, down * proj.focal + proj.center_y,
                        radius * proj.focal * stretch / nearest, ahead);
}

FORMULA Floats head_length_of(Floats radius, Floats extent) {
    return floats_min(HEAD_LENGTH * radius, HEAD_SHARE * extent);
}

// An arrow is wide only at its neck, so the rest of the bounds can go.
FORMULA ScreenBounds arrow_bounds(Projection proj, Rod rod, Floats girth, ScreenBounds bounds) {
    Float3 way = float3_between(rod.start, rod.end);
    Floats extent = floats_sqrt(float3_dot(way, way));
    Float3 base = float3_madd(rod.end, way, -head_length_of(rod.end_radius, extent) / extent);
    Floats head_radius = floats_max(rod.end_radius * girth, rod.start_radius);
    Circle tail = circle_about(proj, rod.start, rod.start_radius);
    Circle neck = circle_about(proj, base, head_radius);
    Circle tip = circle_about(proj, rod.end, ZEROS);
    Floats left = floats_min(floats_min(tail.x - tail.radius, neck.x - neck.radius), tip.x);
    Floats top = floats_min(floats_min(tail.y - tail.radius, neck.y - neck.radius), tip.y);
    Floats right = floats_max(floats_max(tail.x + tail.radius, neck.x + neck.radius), tip.x);
    Floats bottom = floats_max(floats_max(tail.y + tail.radius, neck.y + neck.radius), tip.y);
    Floats nearest =
        floats_min(floats_min(rod.start.z - rod.start_radius, base.z - head_radius), rod.end.z);
    Mask known = BOTH(BOTH(girth > 1.0F, tail.ahead), BOTH(neck.ahead, tip.ahead));
    bounds.nearest = floats_choose(known, floats_max(nearest, bounds.nearest), bounds.nearest);
    return bounds_replace(bounds, known, floats_max(left, bounds.left), floats_max(top, bounds.top),
                          floats_min(right, bounds.right), floats_min(bottom, bounds.bottom));
}

// Its picture lies between the two circles.
STRUCT(RodFootprint) {
    Circle first, last;
    ScreenBounds bounds;
};

// `girth` is its greatest radius over that of its shaft.
FORMULA RodFootprint rod_footprint(Projection proj, Rod rod, Floats girth) {
    Floats widest = floats_max(rod.start_radius, rod.end_radius) * girth;
    ClipRange cut = clip_to_view(proj, rod.start, rod.end, widest, ONES);
    cut = clip_keep(cut, clip_w(proj, rod.start.z + widest), clip_w(proj, rod.end.z + widest));
    Float3 start = point_along(rod.start, rod.end, cut.from);
    Float3 end = point_along(rod.start, rod.end, cut.to);
    // An arrow's head is sized by the radius at its end.
    Floats taper = rod.end_radius - rod.start_radius, head = rod.end_radius * (girth - 1.0F);
    Circle first = circle_about(proj, start, rod.start_radius + taper * cut.from + head);
    Circle last = circle_about(proj, end, rod.start_radius + taper * cut.to + head);
    ScreenBounds bounds;
    bounds.left = floats_min(first.x - first.radius, last.x - last.radius);
    bounds.top = floats_min(first.y - first.radius, last.y - last.radius);
    bounds.right = floats_max(first.x + first.radius, last.x + last.radius);
    bounds.bottom = floats_max(first.y + first.radius, last.y + last.radius);
    bounds.nearest = floats_min(start.z, end.z) - widest;
    bounds.middle = start.z + (end.z - start.z) * 0.5F;
    bounds.shows = cut.from < cut.to;
    bounds = bounds_widen(proj, bounds, NOT(BOTH(first.ahead, last.ahead)));
    return MAKE(RodFootprint)(first, last, arrow_bounds(proj, rod, girth, bounds));
}

// A rod in units of its greater radius, with its start at the origin.
STRUCT(Shaft) {
    Float3 origin, axis;
    Floats unit, per_unit;
    Floats extent, per_extent;
    Floats radius, slope; // at its start, and its growth along the axis
    Floats neck;          // where an arrow's head begins
    Floats head_radius, head_slope;
};

FORMULA Shaft shaft_of(Rod rod) {
    Shaft shaft;
    shaft.origin = rod.start;
    shaft.unit = floats_max(rod.start_radius, rod.end_radius);
    shaft.per_unit = 1.0F / shaft.unit;
    Float3 way = float3_scale(float3_between(rod.start, rod.end), shaft.per_unit);
    shaft.extent = floats_sqrt(float3_dot(way, way));
    shaft.per_extent = 1.0F / shaft.extent;
    shaft.axis = float3_scale(way, shaft.per_extent);
    shaft.radius = rod.start_radius * shaft.per_unit;
    Floats end_radius = rod.end_radius * shaft.per_unit;
    shaft.slope = (end_radius - shaft.radius) * shaft.per_extent;
    Floats head_length = head_length_of(end_radius, shaft.extent);
    shaft.neck = shaft.extent - head_length;
    shaft.head_radius = HEAD_RADIUS * end_radius;
    shaft.head_slope = -shaft.head_radius / head_length;
    return shaft;
}

// A ray about a shaft, split into its parts along the axis and across it.
STRUCT(AxialRay) {
    Float3 aside, aside_rate;
    Floats along, along_rate, per_along_rate;
    Floats aside_squared, closing, rate_squared; // the dot products of the first two
    Floats depth;                                // of its start, from the shaft's origin
};

FORMULA AxialRay axial_ray(Ray ray, Shaft shaft) {
    Float3 start = float3_scale(ray.start, shaft.per_unit);
    Floats along = float3_dot(start, shaft.axis);
    Float3 aside = float3_madd(start, shaft.axis, -along);
    AxialRay made;
    made.along_rate = float3_dot(ray.direction, shaft.axis);
    made.per_along_rate = 1.0F / made.along_rate;
    made.aside_rate = float3_madd(ray.direction, shaft.axis, -made.along_rate);
    made.rate_squared = float3_dot(made.aside_rate, made.aside_rate);
    // It starts again where it passes the axis, or a long rod's roots would be lost in rounding.
    Floats passing = -float3_dot(aside, made.aside_rate) / (made.rate_squared + 1e-12F);
    made.depth = floats_min(floats_max(passing, -shaft.extent), shaft.extent);
    made.aside = float3_madd(aside, made.aside_rate, made.depth);
    made.along = along + made.along_rate * made.depth;
    made.aside_squared = float3_dot(made.aside, made.aside);
    made.closing = float3_dot(made.aside, made.aside_rate);
    return made;
}

// Where a ray enters a solid.
STRUCT(ConeHit) {
    Mask found, on_cap;
    Floats t, slope;
};

// Of the cone from `from` to `to` along the axis, whose radius starts as `radius`.
FORMULA ConeHit cone_entry(AxialRay ray, Floats from, Floats to, Floats radius, Floats slope) {
    Floats girth = radius + slope * (ray.along - from), girth_rate = slope * ray.along_rate;
    Floats a = ray.rate_squared - girth_rate * girth_rate;
    Floats b = ray.closing - girth * girth_rate;
    Floats c = ray.aside_squared - girth * girth;
    Floats discriminant = b * b - a * c;
    Floats side_t = (-b - floats_sqrt(floats_max(discriminant, ZEROS))) / a;
    Floats side_along = ray.along + ray.along_rate * side_t;
    // The margin closes the seam between the side and a cap.
    Mask between = BOTH(side_along > from - 1e-3F, side_along < to + 1e-3F);

    Floats cap = floats_choose(ray.along_rate > 0.0F, from, to);
    Floats cap_t = (cap - ray.along) * ray.per_along_rate,
           cap_radius = radius + slope * (cap - from);
    Floats cap_squared =
        ray.aside_squared + (2.0F * ray.closing + ray.rate_squared * cap_t) * cap_t;
    Mask on_cap = cap_squared < cap_radius * cap_radius;
    Mask found = EITHER(on_cap, BOTH(discriminant > 0.0F, between));
    return MAKE(ConeHit)(found, on_cap, floats_choose(on_cap, cap_t, side_t), slope);
}

FORMULA ConeHit rod_entry(AxialRay ray, Shaft shaft) {
    return cone_entry(ray, ZEROS, shaft.extent, shaft.radius, shaft.slope);
}

FORMULA ConeHit arrow_entry(AxialRay ray, Shaft shaft) {
    ConeHit stem = cone_entry(ray, ZEROS, shaft.neck, shaft.radius, shaft.slope);
    ConeHit head = cone_entry(ray, shaft.neck, shaft.extent, shaft.head_radius, shaft.head_slope);
    Mask in_head = BOTH(head.found, EITHER(NOT(stem.found), head.t <= stem.t));
    Mask on_cap = EITHER(BOTH(in_head, head.on_cap), BOTH(NOT(in_head), stem.on_cap));
    return MAKE(ConeHit)(EITHER(stem.found, head.found), on_cap,
                         floats_choose(in_head, head.t, stem.t),
                         floats_choose(in_head, head.slope, stem.slope));
}

FORMULA Floats entry_depth(Shaft shaft, AxialRay ray, ConeHit entry) {
    return shaft.origin.z + (ray.depth + entry.t) * shaft.unit;
}

FORMULA RayHit entry_hit(Projection proj, Shaft shaft, AxialRay ray, ConeHit entry) {
    Float3 aside = float3_madd(ray.aside, ray.aside_rate, entry.t);
    Floats radius = floats_sqrt(float3_dot(aside, aside));
    Float3 side = float3_madd(aside, shaft.axis, -entry.slope * radius);
    side = float3_scale(side, 1.0F / floats_sqrt(float3_dot(side, side) + 1e-20F));
    Floats outward = floats_choose(ray.along_rate > 0.0F, floats_of(-1.0F), ONES);
    RayHit hit;
    hit.z = entry_depth(shaft, ray, entry);
    hit.found = BOTH(entry.found, depth_in_range(proj, hit.z));
    // The underside of an arrow's head is dimmed, which sets it off from the shaft behind.
    outward *= floats_choose(entry.slope == shaft.slope, ONES, floats_of(0.45F));
    hit.normal = float3_choose(entry.on_cap, float3_scale(shaft.axis, outward), side);
    hit.along = (ray.along + ray.along_rate * entry.t) * shaft.per_extent;
    return hit;
}

FORMULA Float3 rod_band(RodFootprint made) {
    Floats across = made.last.x - made.first.x, down = made.last.y - made.first.y;
    Floats extent = floats_sqrt(across * across + down * down);
    Float3 band =
        band_along(made.first.x - SAMPLE_OFFSET, made.first.y - SAMPLE_OFFSET, across / extent,
                   down / extent, floats_max(made.first.radius, made.last.radius));
    return band_if(BOTH(BOTH(made.first.ahead, made.last.ahead), extent > 1.0F), band);
}
