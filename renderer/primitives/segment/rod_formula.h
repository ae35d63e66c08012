// A rod or an arrow: solids that each pixel's ray is cast at.
#pragma once

#include "renderer/primitives/segment/clip_formula.h"

// An arrow's head, in radii of its shaft. It takes at most HEAD_SHARE of the whole length.
#define HEAD_RADIUS 2.2F
#define HEAD_LENGTH 6.0F
#define HEAD_SHARE 0.6F

// In view units. The radii differ where it keeps a width in pixels, as it does at one pixel.
STRUCT(Rod) {
    Triple start, end;
    Floats start_radius, end_radius;
};

FORMULA Floats rod_radius_at(Lens lens, Stick stick, Floats z) {
    Floats per_pixel = floats_max(lens_divisor(lens, z), ZEROS) * lens.per_focal;
    return floats_max(stick.radius + stick.pixels * per_pixel, 0.5F * lens.supersample * per_pixel);
}

FORMULA Rod rod_of(Lens lens, Stick stick) {
    return MAKE(Rod)(stick.start, stick.end, rod_radius_at(lens, stick, stick.start.z),
                     rod_radius_at(lens, stick, stick.end.z));
}

// A circle, in samples, that holds the picture of a ball.
STRUCT(Circle) {
    Floats x, y, radius;
    Mask ahead; // the ball is wholly before the eye; else the rest means nothing
};

FORMULA Circle circle_about(Lens lens, Triple center, Floats radius) {
    Floats divisor = lens_divisor(lens, center.z), nearest = lens_divisor(lens, center.z - radius);
    Floats across = center.x / divisor, down = center.y / divisor;
    Floats stretch = floats_sqrt(1.0F + (across * across + down * down) * lens.perspective);
    Mask ahead = BOTH(nearest > 0.01F * divisor * lens.perspective, nearest > DEPTH_NEAR);
    return MAKE(Circle)(across * lens.focal + lens.center_x, down * lens.focal + lens.center_y,
                        radius * lens.focal * stretch / nearest, ahead);
}

FORMULA Floats head_length_of(Floats radius, Floats extent) {
    return floats_min(HEAD_LENGTH * radius, HEAD_SHARE * extent);
}

// An arrow is wide only at its neck, so the rest of an outline can go.
FORMULA Outline arrow_outline(Lens lens, Rod rod, Floats girth, Outline outline) {
    Triple way = triple_from(rod.start, rod.end);
    Floats extent = floats_sqrt(triple_dot(way, way));
    Triple base = triple_add(rod.end, way, -head_length_of(rod.end_radius, extent) / extent);
    Floats head_radius = floats_max(rod.end_radius * girth, rod.start_radius);
    Circle tail = circle_about(lens, rod.start, rod.start_radius);
    Circle neck = circle_about(lens, base, head_radius);
    Circle tip = circle_about(lens, rod.end, ZEROS);
    Floats left = floats_min(floats_min(tail.x - tail.radius, neck.x - neck.radius), tip.x);
    Floats top = floats_min(floats_min(tail.y - tail.radius, neck.y - neck.radius), tip.y);
    Floats right = floats_max(floats_max(tail.x + tail.radius, neck.x + neck.radius), tip.x);
    Floats bottom = floats_max(floats_max(tail.y + tail.radius, neck.y + neck.radius), tip.y);
    Floats nearest =
        floats_min(floats_min(rod.start.z - rod.start_radius, base.z - head_radius), rod.end.z);
    Mask known = BOTH(BOTH(girth > 1.0F, tail.ahead), BOTH(neck.ahead, tip.ahead));
    outline.nearest = floats_choose(known, floats_max(nearest, outline.nearest), outline.nearest);
    return outline_replace(outline, known, floats_max(left, outline.left),
                           floats_max(top, outline.top), floats_min(right, outline.right),
                           floats_min(bottom, outline.bottom));
}

// Its picture lies between the two circles.
STRUCT(RodFootprint) {
    Circle first, last;
    Outline outline;
};

// `girth` is its greatest radius over that of its shaft.
FORMULA RodFootprint rod_footprint(Lens lens, Rod rod, Floats girth) {
    Floats widest = floats_max(rod.start_radius, rod.end_radius) * girth;
    Cut cut = cut_to_view(lens, rod.start, rod.end, widest, ONES);
    cut = cut_keep(cut, lens_divisor(lens, rod.start.z + widest),
                   lens_divisor(lens, rod.end.z + widest));
    Triple start = point_along(rod.start, rod.end, cut.from);
    Triple end = point_along(rod.start, rod.end, cut.to);
    // An arrow's head is sized by the radius at its end.
    Floats taper = rod.end_radius - rod.start_radius, head = rod.end_radius * (girth - 1.0F);
    Circle first = circle_about(lens, start, rod.start_radius + taper * cut.from + head);
    Circle last = circle_about(lens, end, rod.start_radius + taper * cut.to + head);
    Outline outline;
    outline.left = floats_min(first.x - first.radius, last.x - last.radius);
    outline.top = floats_min(first.y - first.radius, last.y - last.radius);
    outline.right = floats_max(first.x + first.radius, last.x + last.radius);
    outline.bottom = floats_max(first.y + first.radius, last.y + last.radius);
    outline.nearest = floats_min(start.z, end.z) - widest;
    outline.middle = start.z + (end.z - start.z) * 0.5F;
    outline.shows = cut.from < cut.to;
    outline = outline_widen(lens, outline, NOT(BOTH(first.ahead, last.ahead)));
    return MAKE(RodFootprint)(first, last, arrow_outline(lens, rod, girth, outline));
}

// A rod in units of its greater radius, with its start at the origin.
STRUCT(Shaft) {
    Triple origin, axis;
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
    Triple way = triple_scale(triple_from(rod.start, rod.end), shaft.per_unit);
    shaft.extent = floats_sqrt(triple_dot(way, way));
    shaft.per_extent = 1.0F / shaft.extent;
    shaft.axis = triple_scale(way, shaft.per_extent);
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
STRUCT(Approach) {
    Triple aside, aside_rate;
    Floats along, along_rate, per_along_rate;
    Floats aside_squared, closing, rate_squared; // the dot products of the first two
    Floats depth;                                // of its start, from the shaft's origin
};

FORMULA Approach approach_of(Ray ray, Shaft shaft) {
    Triple start = triple_scale(ray.start, shaft.per_unit);
    Floats along = triple_dot(start, shaft.axis);
    Triple aside = triple_add(start, shaft.axis, -along);
    Approach made;
    made.along_rate = triple_dot(ray.direction, shaft.axis);
    made.per_along_rate = 1.0F / made.along_rate;
    made.aside_rate = triple_add(ray.direction, shaft.axis, -made.along_rate);
    made.rate_squared = triple_dot(made.aside_rate, made.aside_rate);
    // It starts again where it passes the axis, or a long rod's roots would be lost in rounding.
    Floats passing = -triple_dot(aside, made.aside_rate) / (made.rate_squared + 1e-12F);
    made.depth = floats_min(floats_max(passing, -shaft.extent), shaft.extent);
    made.aside = triple_add(aside, made.aside_rate, made.depth);
    made.along = along + made.along_rate * made.depth;
    made.aside_squared = triple_dot(made.aside, made.aside);
    made.closing = triple_dot(made.aside, made.aside_rate);
    return made;
}

// Where a ray enters a solid.
STRUCT(Entry) {
    Mask found, on_cap;
    Floats t, slope;
};

// Of the cone from `from` to `to` along the axis, whose radius starts as `radius`.
FORMULA Entry cone_entry(Approach ray, Floats from, Floats to, Floats radius, Floats slope) {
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
    return MAKE(Entry)(found, on_cap, floats_choose(on_cap, cap_t, side_t), slope);
}

FORMULA Entry rod_entry(Approach ray, Shaft shaft) {
    return cone_entry(ray, ZEROS, shaft.extent, shaft.radius, shaft.slope);
}

FORMULA Entry arrow_entry(Approach ray, Shaft shaft) {
    Entry stem = cone_entry(ray, ZEROS, shaft.neck, shaft.radius, shaft.slope);
    Entry head = cone_entry(ray, shaft.neck, shaft.extent, shaft.head_radius, shaft.head_slope);
    Mask in_head = BOTH(head.found, EITHER(NOT(stem.found), head.t <= stem.t));
    Mask on_cap = EITHER(BOTH(in_head, head.on_cap), BOTH(NOT(in_head), stem.on_cap));
    return MAKE(Entry)(EITHER(stem.found, head.found), on_cap,
                       floats_choose(in_head, head.t, stem.t),
                       floats_choose(in_head, head.slope, stem.slope));
}

FORMULA Floats entry_depth(Shaft shaft, Approach ray, Entry entry) {
    return shaft.origin.z + (ray.depth + entry.t) * shaft.unit;
}

FORMULA Contact entry_contact(Lens lens, Shaft shaft, Approach ray, Entry entry) {
    Triple aside = triple_add(ray.aside, ray.aside_rate, entry.t);
    Floats radius = floats_sqrt(triple_dot(aside, aside));
    Triple side = triple_add(aside, shaft.axis, -entry.slope * radius);
    side = triple_scale(side, 1.0F / floats_sqrt(triple_dot(side, side) + 1e-20F));
    Floats outward = floats_choose(ray.along_rate > 0.0F, floats_of(-1.0F), ONES);
    Contact contact;
    contact.z = entry_depth(shaft, ray, entry);
    contact.found = BOTH(entry.found, lens_sees_depth(lens, contact.z));
    // The underside of an arrow's head is dimmed, which sets it off from the shaft behind.
    outward *= floats_choose(entry.slope == shaft.slope, ONES, floats_of(0.45F));
    contact.normal = triple_choose(entry.on_cap, triple_scale(shaft.axis, outward), side);
    contact.along = (ray.along + ray.along_rate * entry.t) * shaft.per_extent;
    return contact;
}

FORMULA Triple rod_band(RodFootprint made) {
    Floats across = made.last.x - made.first.x, down = made.last.y - made.first.y;
    Floats extent = floats_sqrt(across * across + down * down);
    Triple band =
        band_along(made.first.x - SAMPLE_OFFSET, made.first.y - SAMPLE_OFFSET, across / extent,
                   down / extent, floats_max(made.first.radius, made.last.radius));
    return band_if(BOTH(BOTH(made.first.ahead, made.last.ahead), extent > 1.0F), band);
}
