// A triangle in view space: where it lies on screen, and what a pixel's ray sees of it.
//
// Coverage is the watertight test of Woop, Benthin and Wald (2013). The corners are sheared so that
// the ray is the z axis, and each edge compares two products. A neighbour compares the same two, so
// a pixel belongs to exactly one of them. Nothing is divided by depth, so a triangle that passes
// behind the eye needs no clipping.
#pragma once

#include "renderer/primitives/setup_formula.h"

// In samples. Bounds are this much wider, for rounding; and a triangle that is thinner than
// LEAST_THICKNESS is degenerate, since rounding alone gives a straight line that much.
#define BOUNDS_MARGIN (1.0F / 1024.0F)
#define LEAST_THICKNESS (1.0F / 8192.0F)

STRUCT(Triangle) {
    Float3 a, b, c;
};

FORMULA Floats float3_least(Float3 v) {
    return floats_min(floats_min(v.x, v.y), v.z);
}

FORMULA Floats float3_greatest(Float3 v) {
    return floats_max(floats_max(v.x, v.y), v.z);
}

FORMULA Floats float3_sum(Float3 v) {
    return v.x + v.y + v.z;
}

FORMULA Float3 float3_abs(Float3 v) {
    return float3_of(floats_abs(v.x), floats_abs(v.y), floats_abs(v.z));
}

// Of unit length, however short it is; or `fallback` if it has no direction.
FORMULA Float3 float3_unit(Float3 v, Float3 fallback) {
    Floats extent = float3_sum(float3_abs(v));
    Float3 scaled = float3_scale(v, 1.0F / extent);
    Float3 unit = float3_scale(scaled, 1.0F / floats_sqrt(float3_dot(scaled, scaled)));
    return float3_choose(BOTH(extent > 1e-37F, extent < FLOAT_HUGE), unit, fallback);
}

// The mean of three vectors, by barycentric weights.
FORMULA Float3 triangle_mix(Triangle t, Float3 weights) {
    return float3_madd(float3_madd(float3_scale(t.a, weights.x), t.b, weights.y), t.c, weights.z);
}

// The same for three numbers. It is exact where they agree.
FORMULA Floats corner_mix(Float3 values, Float3 weights) {
    return values.x + (values.y - values.x) * weights.y + (values.z - values.x) * weights.z;
}

FORMULA Float3 triangle_depths(Triangle t) {
    return float3_of(t.a.z, t.b.z, t.c.z);
}

FORMULA Float3 triangle_divisors(Projection proj, Triangle t) {
    return float3_of(clip_w(proj, t.a.z), clip_w(proj, t.b.z), clip_w(proj, t.c.z));
}

// By the right-hand rule, and twice as long as its area.
FORMULA Float3 triangle_cross(Triangle t) {
    return float3_cross(float3_between(t.a, t.b), float3_between(t.a, t.c));
}

// Above 0 where triangle_cross() points away from the eye.
FORMULA Floats triangle_facing(Projection proj, Triangle t) {
    Float3 sight =
        float3_of(t.a.x * proj.perspective, t.a.y * proj.perspective, clip_w(proj, t.a.z));
    return float3_dot(triangle_cross(t), sight);
}

// Of the side that the eye sees.
FORMULA Float3 triangle_normal(Projection proj, Triangle t) {
    Floats side = floats_choose(triangle_facing(proj, t) > 0.0F, -ONES, ONES);
    return float3_unit(float3_scale(triangle_cross(t), side), float3_of(ZEROS, ZEROS, -ONES));
}

// A corner's own normal, turned to the side of the triangle's.
FORMULA Float3 corner_normal(Float3 own, Float3 facet) {
    Float3 unit = float3_unit(own, facet);
    return float3_scale(unit, floats_choose(float3_dot(unit, facet) < 0.0F, -ONES, ONES));
}

FORMULA Triangle corner_normals(Triangle own, Float3 facet) {
    return MAKE(Triangle)(corner_normal(own.a, facet), corner_normal(own.b, facet),
                          corner_normal(own.c, facet));
}

// The places of its corners, in samples. They mean nothing for those that are not `ahead`.
STRUCT(ScreenTriangle) {
    Float3 x, y;
    Mask ahead; // of the eye, all three
};

FORMULA ScreenTriangle triangle_project(Projection proj, Triangle t) {
    Float3 w = triangle_divisors(proj, t);
    Float3 zoom = float3_of(proj.focal / w.x, proj.focal / w.y, proj.focal / w.z);
    Float3 x = float3_of(t.a.x * zoom.x + proj.center_x, t.b.x * zoom.y + proj.center_x,
                         t.c.x * zoom.z + proj.center_x);
    Float3 y = float3_of(t.a.y * zoom.x + proj.center_y, t.b.y * zoom.y + proj.center_y,
                         t.c.y * zoom.z + proj.center_y);
    return MAKE(ScreenTriangle)(x, y, float3_least(w) > DEPTH_NEAR);
}

// Twice its area, with a sign.
FORMULA Floats screen_area(ScreenTriangle s) {
    return (s.x.y - s.x.x) * (s.y.z - s.y.x) - (s.x.z - s.x.x) * (s.y.y - s.y.x);
}

// For a triangle that is ahead of the eye. `reach` is how far its edges' lines go beyond it.
FORMULA ScreenBounds triangle_bounds(Projection proj, Triangle t, ScreenTriangle s, Floats reach) {
    Floats left = float3_least(s.x), right = float3_greatest(s.x);
    Floats top = float3_least(s.y), bottom = float3_greatest(s.y);
    Floats extent = floats_max(right - left, bottom - top), margin = reach + BOUNDS_MARGIN;
    Mask thin = BOTH(s.ahead, floats_abs(screen_area(s)) <= extent * LEAST_THICKNESS);
    Mask finite = below_infinity(floats_abs(float3_sum(t.a) + float3_sum(t.b) + float3_sum(t.c)));
    Float3 z = triangle_depths(t);
    Mask shows = BOTH(BOTH(finite, NOT(thin)), depth_in_range(proj, float3_greatest(z)));
    Floats middle = corner_mix(z, float3_scale(float3_of(ONES, ONES, ONES), ONES / 3.0F));
    return MAKE(ScreenBounds)(left - margin, top - margin, right + margin, bottom + margin,
                              float3_least(z), middle, shows);
}

// How far an edge's picture reaches along an axis, from its first end. Where the edge passes the
// plane of the eye, the picture runs to infinity on that side.
FORMULA Floats edge_reach(Floats place, Floats own, Floats own_w, Floats other, Floats other_w) {
    Floats passing = own * floats_abs(other_w) + other * own_w;
    Mask endless = BOTH(other_w <= DEPTH_NEAR, passing >= 0.0F);
    Floats reach = floats_choose(endless, floats_of(FLOAT_HUGE), place);
    return floats_choose(own_w > DEPTH_NEAR, reach, floats_of(-FLOAT_HUGE));
}

// The greatest place in its picture, from its corners' places and coordinates along one axis.
FORMULA Floats triangle_reach(Float3 places, Float3 v, Float3 w) {
    Float3 next = float3_of(edge_reach(places.x, v.x, w.x, v.y, w.y),
                            edge_reach(places.y, v.y, w.y, v.z, w.z),
                            edge_reach(places.z, v.z, w.z, v.x, w.x));
    Float3 last = float3_of(edge_reach(places.x, v.x, w.x, v.z, w.z),
                            edge_reach(places.y, v.y, w.y, v.x, w.x),
                            edge_reach(places.z, v.z, w.z, v.y, w.y));
    return floats_max(float3_greatest(next), float3_greatest(last));
}

// Corrects triangle_bounds() for one that passes behind the eye.
FORMULA ScreenBounds triangle_bounds_past_eye(Projection proj, Triangle t, ScreenTriangle s,
                                              Floats reach, ScreenBounds bounds) {
    Float3 w = triangle_divisors(proj, t);
    Float3 x = float3_of(t.a.x, t.b.x, t.c.x), y = float3_of(t.a.y, t.b.y, t.c.y);
    Floats left = -triangle_reach(float3_scale(s.x, -ONES), float3_scale(x, -ONES), w);
    Floats top = -triangle_reach(float3_scale(s.y, -ONES), float3_scale(y, -ONES), w);
    Floats margin = reach + BOUNDS_MARGIN;
    Floats spread = float3_sum(float3_abs(float3_between(t.a, t.b))) *
                    float3_sum(float3_abs(float3_between(t.a, t.c)));
    Mask has_area = float3_sum(float3_abs(triangle_cross(t))) > 1e-6F * spread;
    bounds.shows = BOTH(bounds.shows, EITHER(s.ahead, has_area));
    return bounds_replace(bounds, NOT(s.ahead), left - margin, top - margin,
                          triangle_reach(s.x, x, w) + margin, triangle_reach(s.y, y, w) + margin);
}

// The band along its longest edge, as a Band's three numbers.
FORMULA Float3 triangle_band(ScreenTriangle s, Floats reach) {
    Float3 way = float3_of(s.x.y - s.x.x, s.y.y - s.y.x, ZEROS);
    Float3 second = float3_of(s.x.z - s.x.y, s.y.z - s.y.y, ZEROS);
    Float3 third = float3_of(s.x.x - s.x.z, s.y.x - s.y.z, ZEROS);
    way = float3_choose(float3_dot(second, second) > float3_dot(way, way), second, way);
    way = float3_choose(float3_dot(third, third) > float3_dot(way, way), third, way);
    way = float3_unit(way, float3_of(ONES, ZEROS, ZEROS));
    Float3 aside = float3_madd(float3_scale(s.y, way.x), s.x, -way.y);
    Floats middle = 0.5F * (float3_greatest(aside) + float3_least(aside));
    Floats breadth = float3_greatest(aside) - middle + 2.0F * reach;
    Float3 band = band_along(-way.y * middle - SAMPLE_OFFSET, way.x * middle - SAMPLE_OFFSET, way.x,
                             way.y, breadth);
    Mask near = float3_sum(float3_abs(s.x)) + float3_sum(float3_abs(s.y)) < 1e5F;
    return band_if(BOTH(s.ahead, near), band);
}

// What the test of a pixel needs. Each edge is named after the corner that it faces.
STRUCT(TriangleTest) {
    Triangle corners;
    Float3 w;
    Mask tie_a, tie_b, tie_c;
};

// Which side of an edge has the samples that lie exactly on it: the top-left rule.
FORMULA Mask edge_tie(Float3 p, Floats p_w, Float3 q, Floats q_w) {
    Floats one = q_w * p.y, other = p_w * q.y;
    return EITHER(one > other, BOTH(one == other, p_w * q.x > q_w * p.x));
}

FORMULA TriangleTest triangle_test(Projection proj, Triangle t) {
    Float3 w = triangle_divisors(proj, t);
    return MAKE(TriangleTest)(t, w, edge_tie(t.b, w.y, t.c, w.z), edge_tie(t.c, w.z, t.a, w.x),
                              edge_tie(t.a, w.x, t.b, w.y));
}

// The products are compared, since a shader might fuse a subtraction with one of them.
FORMULA Mask edge_side(Floats one, Floats other, Mask tie) {
    return EITHER(one > other, BOTH(one == other, tie));
}

STRUCT(Coverage) {
    Mask inside;
    Float3 areas;  // the barycentric weights, times some number
    Float3 xs, ys; // the corners, from the ray
};

FORMULA Coverage triangle_coverage(Projection proj, TriangleTest test, Floats x, Floats y) {
    Triangle t = test.corners;
    Floats across = (x + (SAMPLE_OFFSET - proj.center_x)) * proj.per_focal;
    Floats down = (y + (SAMPLE_OFFSET - proj.center_y)) * proj.per_focal;
    Float3 xs = float3_madd(float3_of(t.a.x, t.b.x, t.c.x), test.w, -across);
    Float3 ys = float3_madd(float3_of(t.a.y, t.b.y, t.c.y), test.w, -down);
    Float3 one = float3_of(xs.y * ys.z, xs.z * ys.x, xs.x * ys.y);
    Float3 other = float3_of(xs.z * ys.y, xs.x * ys.z, xs.y * ys.x);
    Mask side = edge_side(one.x, other.x, test.tie_a);
    Mask inside = BOTH(side == edge_side(one.y, other.y, test.tie_b),
                       side == edge_side(one.z, other.z, test.tie_c));
    return MAKE(Coverage)(inside, float3_between(other, one), xs, ys);
}

// How fast an edge's area changes from one sample to the next, along the steeper axis.
FORMULA Floats edge_slope(Projection proj, Float3 p, Floats p_w, Float3 q, Floats q_w) {
    return floats_max(floats_abs(q_w * p.y - p_w * q.y), floats_abs(p_w * q.x - q_w * p.x)) *
           proj.per_focal;
}

// Whether the ray passes within `reach` of the corners' extent along one axis.
FORMULA Mask extent_holds(Float3 places, Float3 w, Floats reach) {
    return BOTH(float3_greatest(float3_madd(places, w, reach)) > 0.0F,
                float3_least(float3_madd(places, w, -reach)) < 0.0F);
}

// Whether a sample is on the line of an edge, which goes `reach` samples to either side of it. Two
// lines meet far beyond a sharp corner, so they are cut at the triangle's bounds.
FORMULA Mask triangle_on_edge(Projection proj, TriangleTest test, Coverage coverage, Floats reach) {
    Triangle t = test.corners;
    Float3 areas = coverage.areas;
    Float3 distances = float3_of(areas.x / edge_slope(proj, t.b, test.w.y, t.c, test.w.z),
                                 areas.y / edge_slope(proj, t.c, test.w.z, t.a, test.w.x),
                                 areas.z / edge_slope(proj, t.a, test.w.x, t.b, test.w.y));
    Floats inward = floats_choose(float3_sum(areas) < 0.0F, -ONES, ONES);
    Mask bounded = BOTH(extent_holds(coverage.xs, test.w, reach * proj.per_focal),
                        extent_holds(coverage.ys, test.w, reach * proj.per_focal));
    return BOTH(floats_abs(float3_least(float3_scale(distances, inward))) < reach,
                EITHER(bounded, float3_least(test.w) <= DEPTH_NEAR));
}

// The barycentric weights, correct in perspective. Outside the triangle they are of its rim.
FORMULA Float3 triangle_weights(Float3 areas) {
    Floats inward = floats_choose(float3_sum(areas) < 0.0F, -ONES, ONES);
    Float3 kept =
        float3_of(floats_max(areas.x * inward, ZEROS), floats_max(areas.y * inward, ZEROS),
                  floats_max(areas.z * inward, ZEROS));
    return float3_scale(kept, 1.0F / floats_max(float3_sum(kept), floats_of(1e-37F)));
}

// An opaque triangle has a polygon offset of a few rounding errors, so that a slice or a pane that
// lies on it shows whole. A level one's depth is exact, and its ties go by age.
FORMULA Floats triangle_depth(Projection proj, Triangle t, Float3 weights, bool opaque) {
    Float3 depths = triangle_depths(t);
    Floats z = floats_max(corner_mix(depths, weights), float3_least(depths));
    if (!opaque)
        return z;
    Floats offset = 4e-6F * (floats_abs(z) + (1.0F - proj.perspective));
    return z + floats_min(offset, float3_greatest(depths) - float3_least(depths));
}

// The corner that is nearest to a point of the triangle, as weights.
FORMULA Float3 nearest_corner(Triangle t, Float3 weights) {
    Float3 point = triangle_mix(t, weights);
    Float3 a = float3_between(point, t.a), b = float3_between(point, t.b);
    Float3 c = float3_between(point, t.c);
    Float3 squares = float3_of(float3_dot(a, a), float3_dot(b, b), float3_dot(c, c));
    Floats least = float3_least(squares);
    return float3_choose(squares.x == least, float3_of(ONES, ZEROS, ZEROS),
                         float3_choose(squares.y == least, float3_of(ZEROS, ONES, ZEROS),
                                       float3_of(ZEROS, ZEROS, ONES)));
}

// Whether a clipping plane keeps a point. A wall that lies in the plane is kept, however it rounds.
FORMULA Mask plane_keeps(Float3 normal, Floats offset, Float3 point) {
    Floats slack = 1e-6F * (float3_dot(float3_abs(normal), float3_abs(point)) + floats_abs(offset));
    return float3_dot(normal, point) <= offset + slack;
}
