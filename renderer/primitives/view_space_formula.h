// Points in view space, and the projection that they are seen through.
#pragma once

#include "base/formula.h"
#include "renderer/frame/screen_formula.h"

FORMULA Floats saturate(Floats value) {
    return floats_min(floats_max(value, ZEROS), ONES);
}

FORMULA Floats float3_dot(Float3 a, Float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FORMULA Float3 float3_scale(Float3 a, Floats factor) {
    return float3_of(a.x * factor, a.y * factor, a.z * factor);
}

FORMULA Float3 float3_product(Float3 a, Float3 b) {
    return float3_of(a.x * b.x, a.y * b.y, a.z * b.z);
}

// a + b * factor
FORMULA Float3 float3_madd(Float3 a, Float3 b, Floats factor) {
    return float3_of(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
}

FORMULA Float3 float3_between(Float3 from, Float3 to) {
    return float3_of(to.x - from.x, to.y - from.y, to.z - from.z);
}

FORMULA Float3 float3_cross(Float3 a, Float3 b) {
    return float3_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FORMULA Float3 float3_choose(Mask mask, Float3 yes, Float3 no) {
    return float3_of(floats_choose(mask, yes.x, no.x), floats_choose(mask, yes.y, no.y),
                     floats_choose(mask, yes.z, no.z));
}

// The picture runs from 0 to twice its centre, in samples, of which a final pixel has `supersample`
// along a side.
STRUCT(Projection) {
    Floats focal, per_focal, center_x, center_y, supersample;
    Floats perspective; // 1, or 0 for an orthographic view
    Float3 pixel_slope; // these two are for pixel_scale()
    Floats pixel_offset;
};

// What multiplies a size in pixels at a point. It is 1, except in a shadow map, where a sprite must
// be as large in the world as the camera sees it.
FORMULA Floats pixel_scale(Projection proj, Float3 point) {
    return floats_max(float3_dot(proj.pixel_slope, point) + (1.0F + proj.pixel_offset), ZEROS);
}

// What x and y are divided by.
FORMULA Floats clip_w(Projection proj, Floats z) {
    return z * proj.perspective + (1.0F - proj.perspective);
}

FORMULA Mask depth_in_range(Projection proj, Floats z) {
    return BOTH(clip_w(proj, z) > DEPTH_NEAR, floats_abs(z) < DEPTH_FAR);
}

// The points seen in a pixel are `start + direction * t`, with t the depth beyond the start.
STRUCT(Ray) {
    Float3 start, direction;
};

// It starts at the depth of a point and is measured from it, which keeps small solids exact.
FORMULA Ray pixel_ray(Projection proj, Floats x, Floats y, Float3 point) {
    Floats across = (x + (SAMPLE_OFFSET - proj.center_x)) * proj.per_focal;
    Floats down = (y + (SAMPLE_OFFSET - proj.center_y)) * proj.per_focal;
    Floats divisor = clip_w(proj, point.z);
    return MAKE(Ray)(float3_of(across * divisor - point.x, down * divisor - point.y, ZEROS),
                     float3_of(across * proj.perspective, down * proj.perspective, ONES));
}

// Where a primitive can be: a rectangle in samples, and its depths.
STRUCT(ScreenBounds) {
    Floats left, top, right, bottom;
    Floats nearest, middle; // blended ones are sorted by the second
    Mask shows;
};

// What a pixel sees of a primitive.
STRUCT(RayHit) {
    Mask found;
    Floats z;
    Float3 normal; // of unit length, where it is lit
    Floats along;  // from 0 to 1 between the ends of a segment
};
