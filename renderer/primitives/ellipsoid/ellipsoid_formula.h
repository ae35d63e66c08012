// An ellipsoid, or a ball in perspective: solids that each pixel's ray is cast at.
#pragma once

#include "renderer/primitives/setup_formula.h"

// The points center + u * a + v * b + w * c with u, v and w in the unit ball. In view units.
STRUCT(Ellipsoid) {
    Triple center, a, b, c;
};

STRUCT(Ball) {
    Triple center;
    Floats radius;
};

// Where a solid's picture starts and ends along x or y, over the focal length.
STRUCT(Breadth) {
    Floats low, high;
};

// `slope` is its centre's place. The rest are the second moments of its axes, over the square of
// its divisor: along that side, between that and depth, and in depth.
FORMULA Breadth solid_breadth(Floats slope, Floats side, Floats between, Floats depth) {
    Floats spread = side - 2.0F * slope * between + slope * slope * depth;
    Floats reach = floats_sqrt(floats_max(spread + between * between - side * depth, ZEROS));
    Floats nearing = 1.0F / (1.0F - depth);
    return MAKE(Breadth)((slope - between - reach) * nearing, (slope - between + reach) * nearing);
}

// `xs`, `ys` and `zs` are its three axes' coordinates, and `radius` is its greatest.
FORMULA Outline solid_outline(Lens lens, Triple center, Triple xs, Triple ys, Triple zs,
                              Floats radius) {
    Floats divisor = lens_divisor(lens, center.z), shrink = 1.0F / divisor;
    Triple across = triple_scale(xs, shrink), down = triple_scale(ys, shrink);
    Triple inward = triple_scale(zs, shrink * lens.perspective);
    Floats depth = triple_dot(inward, inward);
    Breadth x = solid_breadth(center.x * shrink, triple_dot(across, across),
                              triple_dot(across, inward), depth);
    Breadth y =
        solid_breadth(center.y * shrink, triple_dot(down, down), triple_dot(down, inward), depth);
    // One that runs past the eye shows unless it is wholly beyond an edge.
    Mask ahead = BOTH(divisor > 0.0F, depth < 0.99F);
    Floats slope_x = lens.center_x * lens.per_focal, slope_y = lens.center_y * lens.per_focal;
    Mask near_x = floats_abs(center.x) < slope_x * divisor + radius * (1.0F + slope_x);
    Mask near_y = floats_abs(center.y) < slope_y * divisor + radius * (1.0F + slope_y);
    Mask shows =
        BOTH(lens_sees_depth(lens, center.z + radius), EITHER(ahead, BOTH(near_x, near_y)));
    Outline outline =
        MAKE(Outline)(x.low * lens.focal + lens.center_x, y.low * lens.focal + lens.center_y,
                      x.high * lens.focal + lens.center_x, y.high * lens.focal + lens.center_y,
                      center.z - radius, center.z, shows);
    return outline_widen(lens, outline, NOT(ahead));
}

FORMULA Outline ellipsoid_outline(Lens lens, Ellipsoid solid, Floats radius) {
    return solid_outline(lens, solid.center, triple_of(solid.a.x, solid.b.x, solid.c.x),
                         triple_of(solid.a.y, solid.b.y, solid.c.y),
                         triple_of(solid.a.z, solid.b.z, solid.c.z), radius);
}

// The narrowest band about its longest axis that holds its pixels, as a Band's three numbers. They
// are 0 for one that runs past the eye.
FORMULA Triple ellipsoid_band(Lens lens, Ellipsoid solid) {
    Triple longest = solid.a;
    longest = triple_choose(triple_dot(solid.b, solid.b) > triple_dot(longest, longest), solid.b,
                            longest);
    longest = triple_choose(triple_dot(solid.c, solid.c) > triple_dot(longest, longest), solid.c,
                            longest);

    // From here on lengths are over its divisor, and `aside` is across that axis's picture.
    Floats divisor = lens_divisor(lens, solid.center.z), shrink = 1.0F / divisor;
    Floats receding = longest.z * shrink * lens.perspective;
    Triple aside = triple_of(solid.center.y * receding - longest.y,
                             longest.x - solid.center.x * receding, ZEROS);
    aside = triple_scale(aside, 1.0F / floats_sqrt(triple_dot(aside, aside)));
    Triple across = triple_of(triple_dot(aside, solid.a), triple_dot(aside, solid.b),
                              triple_dot(aside, solid.c));
    across = triple_scale(across, shrink);
    Triple inward =
        triple_scale(triple_of(solid.a.z, solid.b.z, solid.c.z), shrink * lens.perspective);
    Floats depth = triple_dot(inward, inward);
    Breadth breadth = solid_breadth(triple_dot(aside, solid.center) * shrink,
                                    triple_dot(across, across), triple_dot(across, inward), depth);

    // The margin is for rounding, which takes the breadth of a long one from nearly equal numbers.
    Floats margin = 0.25F + 1e-3F * lens.focal * floats_sqrt(triple_dot(longest, longest)) * shrink;
    Floats per_half = 1.0F / (0.5F * (breadth.high - breadth.low) * lens.focal + margin);
    Floats origin =
        aside.x * (lens.center_x - SAMPLE_OFFSET) + aside.y * (lens.center_y - SAMPLE_OFFSET);
    Floats middle = origin + 0.5F * (breadth.high + breadth.low) * lens.focal;
    Mask known = BOTH(BOTH(divisor > 0.0F, depth < 0.5F), floats_abs(middle) < 1e5F);
    return band_if(known, triple_scale(triple_of(aside.x, aside.y, -middle), per_half));
}

FORMULA Outline ball_outline(Lens lens, Ball ball) {
    Floats none = ZEROS, r = ball.radius;
    return solid_outline(lens, ball.center, triple_of(r, none, none), triple_of(none, r, none),
                         triple_of(none, none, r), r);
}

// Where a ray enters the unit ball: `z` is its t, and `normal` the point.
FORMULA Contact unit_ball_contact(Triple start, Triple direction) {
    Triple moment = triple_cross(start, direction);
    Floats speed_squared = triple_dot(direction, direction);
    Floats discriminant = speed_squared - triple_dot(moment, moment);
    Floats root = floats_sqrt(floats_max(discriminant, ZEROS));
    Floats t = (-triple_dot(start, direction) - root) / speed_squared;
    return MAKE(Contact)(discriminant > 0.0F, t, triple_add(start, direction, t), ZEROS);
}

FORMULA Contact ball_contact(Lens lens, Ball ball, Floats x, Floats y) {
    Ray ray = lens_ray(lens, x, y, ball.center);
    Contact contact = unit_ball_contact(triple_scale(ray.start, 1.0F / ball.radius), ray.direction);
    contact.z = ball.center.z + contact.z * ball.radius;
    contact.found = BOTH(contact.found, lens_sees_depth(lens, contact.z));
    return contact;
}

// Its axes become those that take it to the unit ball, as ellipsoid_contact() wants them.
FORMULA Ellipsoid ellipsoid_inverse(Ellipsoid solid) {
    solid.a = triple_scale(solid.a, 1.0F / triple_dot(solid.a, solid.a));
    solid.b = triple_scale(solid.b, 1.0F / triple_dot(solid.b, solid.b));
    solid.c = triple_scale(solid.c, 1.0F / triple_dot(solid.c, solid.c));
    return solid;
}

FORMULA Triple ellipsoid_unmap(Ellipsoid inverse, Triple vector) {
    return triple_of(triple_dot(inverse.a, vector), triple_dot(inverse.b, vector),
                     triple_dot(inverse.c, vector));
}

FORMULA Contact ellipsoid_contact(Lens lens, Ellipsoid inverse, Floats x, Floats y) {
    Ray ray = lens_ray(lens, x, y, inverse.center);
    Contact contact = unit_ball_contact(ellipsoid_unmap(inverse, ray.start),
                                        ellipsoid_unmap(inverse, ray.direction));
    Triple normal = triple_scale(inverse.a, contact.normal.x);
    normal = triple_add(normal, inverse.b, contact.normal.y);
    normal = triple_add(normal, inverse.c, contact.normal.z);
    contact.normal = triple_scale(normal, 1.0F / floats_sqrt(triple_dot(normal, normal)));
    contact.z += inverse.center.z;
    contact.found = BOTH(contact.found, lens_sees_depth(lens, contact.z));
    return contact;
}

// `zoom` is the samples to a view unit at its centre.
FORMULA Mask ball_is_tiny(Lens lens, Floats radius, Floats zoom) {
    return BOTH(zoom > 0.0F, radius * zoom < TINY_SIDE / 2.0F * lens.supersample);
}

// In pixels of the final picture.
FORMULA Floats ball_area(Lens lens, Floats radius, Floats zoom) {
    Floats side = radius * zoom / lens.supersample;
    return FLOAT_PI * side * side;
}
