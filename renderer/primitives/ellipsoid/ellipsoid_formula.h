// An ellipsoid, or a ball in perspective: solids that each pixel's ray is cast at.
#pragma once

#include "renderer/primitives/setup_formula.h"

// The points center + u * a + v * b + w * c with u, v and w in the unit ball. In view units.
STRUCT(Ellipsoid) {
    Float3 center, a, b, c;
};

STRUCT(Ball) {
    Float3 center;
    Floats radius;
};

// Where a solid's picture starts and ends along x or y, over the focal length.
STRUCT(Silhouette) {
    Floats low, high;
};

// `slope` is its centre's place. The rest are the second moments of its axes, over the square of
// its divisor: along that side, between that and depth, and in depth.
FORMULA Silhouette solid_silhouette(Floats slope, Floats side, Floats between, Floats depth) {
    Floats spread = side - 2.0F * slope * between + slope * slope * depth;
    Floats reach = floats_sqrt(floats_max(spread + between * between - side * depth, ZEROS));
    Floats nearing = 1.0F / (1.0F - depth);
    return MAKE(Silhouette)((slope - between - reach) * nearing,
                            (slope - between + reach) * nearing);
}

// `xs`, `ys` and `zs` are its three axes' coordinates, and `radius` is its greatest.
FORMULA ScreenBounds solid_bounds(Projection proj, Float3 center, Float3 xs, Float3 ys, Float3 zs,
                                  Floats radius) {
    Floats divisor = clip_w(proj, center.z), shrink = 1.0F / divisor;
    Float3 across = float3_scale(xs, shrink), down = float3_scale(ys, shrink);
    Float3 inward = float3_scale(zs, shrink * proj.perspective);
    Floats depth = float3_dot(inward, inward);
    Silhouette x = solid_silhouette(center.x * shrink, float3_dot(across, across),
                                    float3_dot(across, inward), depth);
    Silhouette y = solid_silhouette(center.y * shrink, float3_dot(down, down),
                                    float3_dot(down, inward), depth);
    // One that runs past the eye shows unless it is wholly beyond an edge.
    Mask ahead = BOTH(divisor > 0.0F, depth < 0.99F);
    Floats slope_x = proj.center_x * proj.per_focal, slope_y = proj.center_y * proj.per_focal;
    Mask near_x = floats_abs(center.x) < slope_x * divisor + radius * (1.0F + slope_x);
    Mask near_y = floats_abs(center.y) < slope_y * divisor + radius * (1.0F + slope_y);
    Mask shows = BOTH(depth_in_range(proj, center.z + radius), EITHER(ahead, BOTH(near_x, near_y)));
    ScreenBounds bounds =
        MAKE(ScreenBounds)(x.low * proj.focal + proj.center_x, y.low * proj.focal + proj.center_y,
                           x.high * proj.focal + proj.center_x, y.high * proj.focal + proj.center_y,
                           center.z - radius, center.z, shows);
    return bounds_widen(proj, bounds, NOT(ahead));
}

FORMULA ScreenBounds ellipsoid_bounds(Projection proj, Ellipsoid solid, Floats radius) {
    return solid_bounds(proj, solid.center, float3_of(solid.a.x, solid.b.x, solid.c.x),
                        float3_of(solid.a.y, solid.b.y, solid.c.y),
                        float3_of(solid.a.z, solid.b.z, solid.c.z), radius);
}

// The narrowest band about its longest axis that holds its pixels, as a Band's three numbers. They
// are 0 for one that runs past the eye.
FORMULA Float3 ellipsoid_band(Projection proj, Ellipsoid solid) {
    Float3 longest = solid.a;
    longest = float3_choose(float3_dot(solid.b, solid.b) > float3_dot(longest, longest), solid.b,
                            longest);
    longest = float3_choose(float3_dot(solid.c, solid.c) > float3_dot(longest, longest), solid.c,
                            longest);

    // From here on lengths are over its divisor, and `aside` is across that axis's picture.
    Floats divisor = clip_w(proj, solid.center.z), shrink = 1.0F / divisor;
    Floats receding = longest.z * shrink * proj.perspective;
    Float3 aside = float3_of(solid.center.y * receding - longest.y,
                             longest.x - solid.center.x * receding, ZEROS);
    aside = float3_scale(aside, 1.0F / floats_sqrt(float3_dot(aside, aside)));
    Float3 across = float3_of(float3_dot(aside, solid.a), float3_dot(aside, solid.b),
                              float3_dot(aside, solid.c));
    across = float3_scale(across, shrink);
    Float3 inward =
        float3_scale(float3_of(solid.a.z, solid.b.z, solid.c.z), shrink * proj.perspective);
    Floats depth = float3_dot(inward, inward);
    Silhouette breadth =
        solid_silhouette(float3_dot(aside, solid.center) * shrink, float3_dot(across, across),
                         float3_dot(across, inward), depth);

    // The margin is for rounding, which takes the breadth of a long one from nearly equal numbers.
    Floats margin = 0.25F + 1e-3F * proj.focal * floats_sqrt(float3_dot(longest, longest)) * shrink;
    Floats per_half = 1.0F / (0.5F * (breadth.high - breadth.low) * proj.focal + margin);
    Floats origin =
        aside.x * (proj.center_x - SAMPLE_OFFSET) + aside.y * (proj.center_y - SAMPLE_OFFSET);
    Floats middle = origin + 0.5F * (breadth.high + breadth.low) * proj.focal;
    Mask known = BOTH(BOTH(divisor > 0.0F, depth < 0.5F), floats_abs(middle) < 1e5F);
    return band_if(known, float3_scale(float3_of(aside.x, aside.y, -middle), per_half));
}

FORMULA ScreenBounds ball_bounds(Projection proj, Ball ball) {
    Floats none = ZEROS, r = ball.radius;
    return solid_bounds(proj, ball.center, float3_of(r, none, none), float3_of(none, r, none),
                        float3_of(none, none, r), r);
}

// Where a ray enters the unit ball: `z` is its t, and `normal` the point.
FORMULA RayHit unit_ball_hit(Float3 start, Float3 direction) {
    Float3 moment = float3_cross(start, direction);
    Floats speed_squared = float3_dot(direction, direction);
    Floats discriminant = speed_squared - float3_dot(moment, moment);
    Floats root = floats_sqrt(floats_max(discriminant, ZEROS));
    Floats t = (-float3_dot(start, direction) - root) / speed_squared;
    return MAKE(RayHit)(discriminant > 0.0F, t, float3_madd(start, direction, t), ZEROS);
}

FORMULA RayHit ball_hit(Projection proj, Ball ball, Floats x, Floats y) {
    Ray ray = pixel_ray(proj, x, y, ball.center);
    RayHit hit = unit_ball_hit(float3_scale(ray.start, 1.0F / ball.radius), ray.direction);
    hit.z = ball.center.z + hit.z * ball.radius;
    hit.found = BOTH(hit.found, depth_in_range(proj, hit.z));
    return hit;
}

// Its axes become those that take it to the unit ball, as ellipsoid_hit() wants them.
FORMULA Ellipsoid ellipsoid_inverse(Ellipsoid solid) {
    solid.a = float3_scale(solid.a, 1.0F / float3_dot(solid.a, solid.a));
    solid.b = float3_scale(solid.b, 1.0F / float3_dot(solid.b, solid.b));
    solid.c = float3_scale(solid.c, 1.0F / float3_dot(solid.c, solid.c));
    return solid;
}

FORMULA Float3 ellipsoid_unmap(Ellipsoid inverse, Float3 vector) {
    return float3_of(float3_dot(inverse.a, vector), float3_dot(inverse.b, vector),
                     float3_dot(inverse.c, vector));
}

FORMULA RayHit ellipsoid_hit(Projection proj, Ellipsoid inverse, Floats x, Floats y) {
    Ray ray = pixel_ray(proj, x, y, inverse.center);
    RayHit hit =
        unit_ball_hit(ellipsoid_unmap(inverse, ray.start), ellipsoid_unmap(inverse, ray.direction));
    Float3 normal = float3_scale(inverse.a, hit.normal.x);
    normal = float3_madd(normal, inverse.b, hit.normal.y);
    normal = float3_madd(normal, inverse.c, hit.normal.z);
    hit.normal = float3_scale(normal, 1.0F / floats_sqrt(float3_dot(normal, normal)));
    hit.z += inverse.center.z;
    hit.found = BOTH(hit.found, depth_in_range(proj, hit.z));
    return hit;
}

// `zoom` is the samples to a view unit at its centre.
FORMULA Mask ball_is_tiny(Projection proj, Floats radius, Floats zoom) {
    return BOTH(zoom > 0.0F, radius * zoom < TINY_SIDE / 2.0F * proj.supersample);
}

// In pixels of the final picture.
FORMULA Floats ball_area(Projection proj, Floats radius, Floats zoom) {
    Floats side = radius * zoom / proj.supersample;
    return FLOAT_PI * side * side;
}
