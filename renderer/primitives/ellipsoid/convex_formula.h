// An ellipsoid, cube, cylinder or capsule: a unit shape under an affine map, which each pixel's ray
// is cast at. `shape` says which.
#pragma once

#include "renderer/primitives/ellipsoid/ball_formula.h"

// The points center + u * a + v * b + w * c, with (u, v, w) in the unit shape, which reaches from
// -1 to 1 along each axis. The axes are at right angles, and in view units.
STRUCT(Convex) {
    Float3 center, a, b, c;
};

// The dot products of a vector with the three axes.
FORMULA Float3 convex_dots(Convex solid, Float3 vector) {
    return float3_of(float3_dot(solid.a, vector), float3_dot(solid.b, vector),
                     float3_dot(solid.c, vector));
}

FORMULA Float3 convex_squares(Convex solid) {
    return float3_of(float3_dot(solid.a, solid.a), float3_dot(solid.b, solid.b),
                     float3_dot(solid.c, solid.c));
}

// With the axes of this, convex_dots() takes a vector to the unit shape's space.
FORMULA Convex convex_inverse(Convex solid) {
    Float3 squares = convex_squares(solid);
    solid.a = float3_scale(solid.a, 1.0F / squares.x);
    solid.b = float3_scale(solid.b, 1.0F / squares.y);
    solid.c = float3_scale(solid.c, 1.0F / squares.z);
    return solid;
}

// A capsule's half length over the height of a cap, which is its least semi-axis.
FORMULA Floats capsule_elongation(Convex inverse) {
    Float3 squares = convex_squares(inverse);
    return floats_sqrt(floats_max(floats_max(squares.x, squares.y) / squares.z, ONES));
}

// Each shape is the convex hull of copies of one ellipsoid, which may be flat or a line. This gives
// the share of each axis that the ellipsoid has. The copies lie at the ends of the rest.
FORMULA Float3 hull_shares(Convex solid, int shape) {
    if (shape == SHAPE_CAPSULE)
        return float3_of(ONES, ONES, 1.0F / capsule_elongation(convex_inverse(solid)));
    return float3_of(ONES, shape == SHAPE_CUBE ? ZEROS : ONES,
                     shape == SHAPE_ELLIPSOID ? ONES : ZEROS);
}

// How far it reaches from its centre along the view.
FORMULA Floats hull_depth(Convex solid, Float3 shares) {
    Float3 own = float3_product(float3_of(solid.a.z, solid.b.z, solid.c.z), shares);
    return floats_sqrt(float3_dot(own, own)) + floats_abs(solid.b.z - own.y) +
           floats_abs(solid.c.z - own.z);
}

// Of an ellipsoid ahead of the eye. `across` and `inward` are its axes' parts along the way in
// question and in the divisor, and `place` and `divisor` are its centre's.
FORMULA Silhouette ellipsoid_silhouette(Floats place, Floats divisor, Float3 across,
                                        Float3 inward) {
    Floats shrink = 1.0F / divisor, slope = place * shrink;
    across = float3_scale(float3_madd(across, inward, -slope), shrink);
    inward = float3_scale(inward, shrink);
    Floats between = float3_dot(across, inward), clear = 1.0F - float3_dot(inward, inward);
    Floats reach = floats_sqrt(float3_dot(across, across) * clear + between * between);
    Floats nearing = 1.0F / clear;
    return MAKE(Silhouette)(slope - (between + reach) * nearing,
                            slope - (between - reach) * nearing);
}

// Of a solid ahead of the eye. `way` lies in the screen, and is of unit length.
FORMULA Silhouette hull_silhouette(Projection proj, Convex solid, int shape, Float3 shares,
                                   Float3 way) {
    Float3 across = convex_dots(solid, way);
    Float3 inward = float3_scale(float3_of(solid.a.z, solid.b.z, solid.c.z), proj.perspective);
    Floats place = float3_dot(solid.center, way), divisor = clip_w(proj, solid.center.z);
    Silhouette whole = MAKE(Silhouette)(floats_of(FLOAT_HUGE), floats_of(-FLOAT_HUGE));
    int copies = shape == SHAPE_ELLIPSOID ? 1 : shape == SHAPE_CUBE ? 4 : 2;
    for (int i = 0; i < copies; i++) {
        Float3 end = float3_of(ZEROS, i < 2 ? 1.0F - shares.y : shares.y - 1.0F,
                               i % 2 == 0 ? 1.0F - shares.z : shares.z - 1.0F);
        Silhouette own =
            ellipsoid_silhouette(place + float3_dot(across, end), divisor + float3_dot(inward, end),
                                 float3_product(across, shares), float3_product(inward, shares));
        whole.low = floats_min(own.low, whole.low);
        whole.high = floats_max(own.high, whole.high);
    }
    return whole;
}

FORMULA ScreenBounds convex_bounds(Projection proj, Convex solid, int shape) {
    Float3 shares = hull_shares(solid, shape), squares = convex_squares(solid);
    Floats depth = 1.001F * hull_depth(solid, shares); // so that rounding puts no pixel nearer
    return solid_bounds(proj, solid.center,
                        hull_silhouette(proj, solid, shape, shares, float3_of(ONES, ZEROS, ZEROS)),
                        hull_silhouette(proj, solid, shape, shares, float3_of(ZEROS, ONES, ZEROS)),
                        depth * proj.perspective < 0.995F * clip_w(proj, solid.center.z),
                        floats_sqrt(squares.x + squares.y + squares.z), depth);
}

// The narrowest band about its longest axis that holds its pixels, as a Band's three numbers. They
// are 0 for one that comes near the eye.
FORMULA Float3 convex_band(Projection proj, Convex solid, int shape) {
    Float3 shares = hull_shares(solid, shape), squares = convex_squares(solid);
    Float3 longest = float3_choose(squares.y > squares.x, solid.b, solid.a);
    longest = float3_choose(squares.z > floats_max(squares.x, squares.y), solid.c, longest);

    // `aside` is across that axis's picture.
    Floats divisor = clip_w(proj, solid.center.z);
    Floats receding = longest.z / divisor * proj.perspective;
    Float3 aside = float3_of(solid.center.y * receding - longest.y,
                             longest.x - solid.center.x * receding, ZEROS);
    aside = float3_scale(aside, 1.0F / floats_sqrt(float3_dot(aside, aside)));
    Silhouette breadth = hull_silhouette(proj, solid, shape, shares, aside);

    // The margin is for rounding, which takes the breadth of a long one from nearly equal numbers.
    Floats margin =
        0.25F + 1e-4F * proj.focal * floats_sqrt(float3_dot(longest, longest)) / divisor;
    Floats per_half = 1.0F / (0.5F * (breadth.high - breadth.low) * proj.focal + margin);
    Floats origin =
        aside.x * (proj.center_x - SAMPLE_OFFSET) + aside.y * (proj.center_y - SAMPLE_OFFSET);
    Floats middle = origin + 0.5F * (breadth.high + breadth.low) * proj.focal;
    Mask known = BOTH(hull_depth(solid, shares) * proj.perspective < 0.7F * divisor,
                      BOTH(floats_abs(middle) < 1e5F, per_half > 0.0F));
    return band_if(known, float3_scale(float3_of(aside.x, aside.y, -middle), per_half));
}

// The values of t for which a ray is inside something.
STRUCT(Crossing) {
    Floats enter, leave;
};

// Of the slab from -1 to 1 along one axis.
FORMULA Crossing slab_crossing(Floats start, Floats direction) {
    Floats passed = floats_choose(direction < 0.0F, -start, start);
    Floats slowness = 1.0F / floats_max(floats_abs(direction), floats_of(1e-30F));
    return MAKE(Crossing)((-1.0F - passed) * slowness, (1.0F - passed) * slowness);
}

// Of the endless unit cylinder about Z. It is empty if the ray misses.
FORMULA Crossing tube_crossing(Float3 start, Float3 direction) {
    // A ray along the axis is tilted by less than any pixel shows.
    Floats least = 1e-7F * floats_abs(direction.z);
    direction.x = floats_choose(floats_abs(direction.x) < least, least, direction.x);
    Floats speed_squared = direction.x * direction.x + direction.y * direction.y;
    Floats moment = start.x * direction.y - start.y * direction.x;
    Floats root = floats_sqrt(floats_max(speed_squared - moment * moment, ZEROS));
    Floats middle = -(start.x * direction.x + start.y * direction.y);
    Floats slowness = 1.0F / speed_squared;
    return MAKE(Crossing)((middle - root) * slowness, (middle + root) * slowness);
}

// One part of the normal of a flat face, which is not 0 where the ray `enters` by it.
FORMULA Floats face_normal(Mask enters, Floats direction) {
    Floats against = floats_choose(direction < 0.0F, ONES, -ONES);
    return floats_choose(enters, against, ZEROS);
}

// These three are as unit_ball_hit(), but their normals may be of any length.

FORMULA RayHit unit_cube_hit(Float3 start, Float3 direction) {
    Crossing x = slab_crossing(start.x, direction.x), y = slab_crossing(start.y, direction.y);
    Crossing z = slab_crossing(start.z, direction.z);
    Floats t = floats_max(floats_max(x.enter, y.enter), z.enter);
    Float3 normal =
        float3_of(face_normal(t == x.enter, direction.x), face_normal(t == y.enter, direction.y),
                  face_normal(t == z.enter, direction.z));
    return MAKE(RayHit)(t < floats_min(floats_min(x.leave, y.leave), z.leave), t, normal, ZEROS);
}

FORMULA RayHit unit_cylinder_hit(Float3 start, Float3 direction) {
    Crossing side = tube_crossing(start, direction), ends = slab_crossing(start.z, direction.z);
    Floats t = floats_max(side.enter, ends.enter);
    Mask by_end = t == ends.enter;
    Float3 normal = float3_of(floats_choose(by_end, ZEROS, start.x + direction.x * t),
                              floats_choose(by_end, ZEROS, start.y + direction.y * t),
                              face_normal(by_end, direction.z));
    return MAKE(RayHit)(t < floats_min(side.leave, ends.leave), t, normal, ZEROS);
}

// Stretched until its caps are round, it is hit where the ball is that lies in it nearest to the
// ray's way into its tube.
FORMULA RayHit unit_capsule_hit(Float3 start, Float3 direction, Floats elongation) {
    start.z *= elongation;
    direction.z *= elongation;
    Crossing side = tube_crossing(start, direction);
    Floats entry = start.z + direction.z * side.enter;
    Floats along = floats_min(floats_max(entry, 1.0F - elongation), elongation - 1.0F);
    // Starting beside that ball keeps a long one exact.
    Floats skipped = floats_choose(entry == along, side.enter, ZEROS);
    start = float3_madd(start, direction, skipped);
    start.z -= along;
    RayHit hit = unit_ball_hit(start, direction);
    hit.found = BOTH(side.enter < side.leave, EITHER(hit.found, entry == along));
    hit.z += skipped;
    hit.normal.z *= elongation;
    return hit;
}

FORMULA RayHit convex_hit(Projection proj, Convex inverse, int shape, Floats x, Floats y) {
    Ray ray = pixel_ray(proj, x, y, inverse.center);
    Float3 start = convex_dots(inverse, ray.start), direction = convex_dots(inverse, ray.direction);
    RayHit hit;
    if (shape == SHAPE_CUBE)
        hit = unit_cube_hit(start, direction);
    else if (shape == SHAPE_CYLINDER)
        hit = unit_cylinder_hit(start, direction);
    else if (shape == SHAPE_CAPSULE)
        hit = unit_capsule_hit(start, direction, capsule_elongation(inverse));
    else
        hit = unit_ball_hit(start, direction);
    Float3 normal = float3_scale(inverse.a, hit.normal.x);
    normal = float3_madd(normal, inverse.b, hit.normal.y);
    normal = float3_madd(normal, inverse.c, hit.normal.z);
    hit.normal = float3_scale(normal, 1.0F / floats_sqrt(float3_dot(normal, normal)));
    hit.z += inverse.center.z;
    hit.found = BOTH(hit.found, depth_in_range(proj, hit.z));
    return hit;
}
