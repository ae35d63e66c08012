// A quad on screen, and where a pixel lies in it. Its own coordinates u and v run from -1 at its
// left and top to 1. A tilted one is rasterised in 2D homogeneous coordinates (Olano and Greer,
// 1997), so it needs no clipping where it passes the eye.
#pragma once

#include "renderer/primitives/setup_formula.h"

// What the quads of an item share.
STRUCT(QuadStyle) {
    float shift_x, shift_y; // from a quad's position to its centre, in halves
    float tiny_half;        // in samples: a quad with both halves under this is drawn as one pixel
    float fullness;         // the shape's mean alpha over its rectangle
    bool size_px, sphere;
    bool in_shadow_map;
};

// `square` is for a texture or a text too.
FORMULA float quad_fullness(bool square, bool glow) {
    return square ? 1.0F : glow ? FLOAT_PI / 20.0F : FLOAT_PI / 4.0F;
}

FORMULA float quad_tiny_half(float supersample, bool additive_glow) {
    float side = TINY_SIDE * supersample;
    return (additive_glow && side < TINY_GLOW_SIDE ? TINY_GLOW_SIDE : side) / 2.0F;
}

STRUCT(QuadPose) {
    Float3 position;
    Floats half_width, half_height; // in samples with `size_px`, or else in view units
    Floats cosine, sine;
};

FORMULA Mask quad_has_size(QuadPose pose) {
    return BOTH(BOTH(pose.half_width > 0.0F, pose.half_height > 0.0F),
                below_infinity(pose.half_width + pose.half_height));
}

// In samples. A tilted quad has the size that it would have when facing the screen.
STRUCT(ScreenQuad) {
    Floats x, y, half_width, half_height;
    ScreenBounds bounds;
};

// One that is parallel to the screen. Unless it is `turned`, it is upright and centred.
FORMULA ScreenQuad flat_quad(Projection proj, QuadStyle style, QuadPose pose, bool turned) {
    Floats z = pose.position.z, zoom = proj.focal / clip_w(proj, z);
    if (style.in_shadow_map && style.size_px) {
        pose.half_width *= pixel_scale(proj, pose.position);
        pose.half_height *= pixel_scale(proj, pose.position);
    }
    Floats a = style.size_px ? pose.half_width : pose.half_width * zoom, across = a;
    Floats b = style.size_px ? pose.half_height : pose.half_height * zoom, down = b;
    Floats x = pose.position.x * zoom + proj.center_x, y = pose.position.y * zoom + proj.center_y;
    if (turned) {
        Floats right = style.shift_x * a, below = style.shift_y * b, c = pose.cosine, s = pose.sine;
        x += right * c + below * s;
        y += below * c - right * s;
        across = floats_abs(a * c) + floats_abs(b * s);
        down = floats_abs(a * s) + floats_abs(b * c);
    }
    Floats nearest = style.sphere ? z - floats_max(a, b) / zoom : z;
    Mask shows = BOTH(quad_has_size(pose), depth_in_range(proj, z));
    ScreenBounds bounds =
        MAKE(ScreenBounds)(x - across, y - down, x + across, y + down, nearest, z, shows);
    return MAKE(ScreenQuad)(x, y, a, b, bounds);
}

STRUCT(TiltedQuad) {
    Float3 u, v, w, z; // these and `radius` are its QuadMap
    Floats radius;
    Float3 band;
    ScreenQuad screen;
};

// Sets the bounds and the band, about the corners center +- a +- b. Those are homogeneous, and
// measured from the view's centre. No point is nearer than its centre by more than `lean`.
FORMULA TiltedQuad bound_corners(TiltedQuad quad, Projection proj, Float3 center, Float3 a,
                                 Float3 b, Floats lean) {
    Floats x[4], y[4], left = floats_of(FLOAT_HUGE), top = left, right = -left, bottom = right;
    Mask any_behind = mask_of(false), all_behind = mask_of(true), off_left = all_behind;
    Mask off_top = all_behind, off_right = all_behind, off_bottom = all_behind;
    for (int i = 0; i < 4; i++) {
        Float3 corner = float3_madd(center, a, floats_of((i & 1) != 0 ? 1.0F : -1.0F));
        corner = float3_madd(corner, b, floats_of((i & 2) != 0 ? 1.0F : -1.0F));
        any_behind = EITHER(any_behind, corner.z <= 0.0F);
        all_behind = BOTH(all_behind, corner.z <= 0.0F);
        off_left = BOTH(off_left, corner.x < -proj.center_x * corner.z);
        off_top = BOTH(off_top, corner.y < -proj.center_y * corner.z);
        off_right = BOTH(off_right, corner.x > proj.center_x * corner.z);
        off_bottom = BOTH(off_bottom, corner.y > proj.center_y * corner.z);
        x[i] = corner.x / corner.z + proj.center_x;
        y[i] = corner.y / corner.z + proj.center_y;
        left = floats_min(x[i], left);
        top = floats_min(y[i], top);
        right = floats_max(x[i], right);
        bottom = floats_max(y[i], bottom);
    }
    Mask outside = EITHER(EITHER(off_left, off_top), EITHER(off_right, off_bottom));
    Mask shows = BOTH(quad.screen.bounds.shows, NOT(EITHER(all_behind, outside)));
    // The margin is for rounding, which a quad that faces the screen has none of.
    ScreenBounds bounds =
        MAKE(ScreenBounds)(left, top, right, bottom, quad.z.x - lean * 1.001F, quad.z.x, shows);
    quad.screen.bounds = bounds_widen(proj, bounds, any_behind);

    // The band runs along the longer side.
    Floats wide_x = x[1] - x[0], wide_y = y[1] - y[0], tall_x = x[2] - x[0], tall_y = y[2] - y[0];
    Mask wider = wide_x * wide_x + wide_y * wide_y > tall_x * tall_x + tall_y * tall_y;
    Floats across = floats_choose(wider, wide_y, tall_y), low = floats_of(FLOAT_HUGE);
    Floats down = -floats_choose(wider, wide_x, tall_x), high = -low;
    for (int i = 0; i < 4; i++) {
        Floats side = (x[i] - SAMPLE_OFFSET) * across + (y[i] - SAMPLE_OFFSET) * down;
        low = floats_min(side, low);
        high = floats_max(side, high);
    }
    Floats margin = 0.1F * (floats_abs(across) + floats_abs(down));
    Floats per_half = 1.0F / ((high - low) / 2.0F + margin);
    Mask exact = BOTH(NOT(any_behind), BOTH(margin > 0.0F, right - left + bottom - top < 1e5F));
    quad.band =
        band_if(exact, float3_scale(float3_of(across, down, -(low + high) / 2.0F), per_half));
    return quad;
}

// `right` and `up` are of unit length, before its rotation. A mirror is 1 or -1.
FORMULA TiltedQuad tilted_quad(Projection proj, QuadStyle style, QuadPose pose, Float3 right,
                               Float3 up, Floats mirror_x, Floats mirror_y) {
    Floats scale = style.size_px ? clip_w(proj, pose.position.z) / proj.focal : ONES;
    Floats half_width = pose.half_width * scale, half_height = pose.half_height * scale;
    Float3 a =
        float3_scale(float3_madd(float3_scale(right, pose.cosine), up, pose.sine), half_width);
    Float3 b =
        float3_scale(float3_madd(float3_scale(right, pose.sine), up, -pose.cosine), half_height);
    Float3 center = float3_madd(pose.position, a, floats_of(style.shift_x));
    center = float3_madd(center, b, floats_of(style.shift_y));
    TiltedQuad quad;
    quad.z = float3_of(center.z, a.z * mirror_x, b.z * mirror_y);
    quad.radius = floats_max(half_width, half_height);
    Floats lean = floats_abs(a.z) + floats_abs(b.z) + (style.sphere ? quad.radius : ZEROS);
    quad.screen.bounds.shows =
        BOTH(quad_has_size(pose), BOTH(scale > 0.0F, floats_abs(center.z) < DEPTH_FAR));

    // To homogeneous pixels, scaled so that the products below neither overflow nor vanish.
    Floats w = 1.0F / clip_w(proj, floats_abs(center.z) + quad.radius);
    Floats per_side = proj.focal * w, per_depth = proj.perspective * w;
    a = float3_of(a.x * per_side, a.y * per_side, a.z * per_depth);
    b = float3_of(b.x * per_side, b.y * per_side, b.z * per_depth);
    center = float3_of(center.x * per_side, center.y * per_side, clip_w(proj, center.z) * w);
    Float3 facing = float3_cross(a, b);
    Floats per_volume = 1.0F / float3_dot(center, facing);
    quad.u = float3_scale(float3_cross(b, center), per_volume * mirror_x);
    quad.v = float3_scale(float3_cross(center, a), per_volume * mirror_y);
    quad.w = float3_scale(facing, per_volume);

    Floats zoom = per_side / center.z, huge = floats_of(FLOAT_HUGE);
    quad.screen.x = center.x / center.z + proj.center_x;
    quad.screen.y = center.y / center.z + proj.center_y;
    quad.screen.half_width = floats_choose(center.z > 0.0F, half_width * zoom, huge);
    quad.screen.half_height = floats_choose(center.z > 0.0F, half_height * zoom, huge);
    return bound_corners(quad, proj, center, a, b, lean);
}

FORMULA Mask quad_is_tiny(QuadStyle style, ScreenQuad quad) {
    return BOTH(quad.bounds.shows, floats_max(quad.half_width, quad.half_height) < style.tiny_half);
}

// Its shape's alpha, summed over the pixels of the final picture.
FORMULA Floats quad_area(Projection proj, QuadStyle style, ScreenQuad quad) {
    Floats samples = quad.half_width * quad.half_height * (4.0F * style.fullness);
    return samples / (proj.supersample * proj.supersample);
}

// For a pixel d = (x, y, 1) from an origin, u is u.d / w.d and v is v.d / w.d. The origin is a flat
// quad's centre, and for a tilted one the picture's.
STRUCT(QuadMap) {
    vec3 u, v, w;
    vec3 z;       // at its centre, per u and per v
    float radius; // of a sphere, in view units
};

// A half below 0 mirrors it.
FORMULA QuadMap flat_quad_map(float half_width, float half_height, float cosine, float sine,
                              float z) {
    return MAKE(QuadMap)(VEC3(cosine / half_width, -sine / half_width, 0.0F),
                         VEC3(sine / half_height, cosine / half_height, 0.0F),
                         VEC3(0.0F, 0.0F, 1.0F), VEC3(z, 0.0F, 0.0F), 0.0F);
}

// The band across its narrower side. (x, y) is its centre, as a pixel's number.
FORMULA Float3 flat_quad_band(QuadMap map, float x, float y) {
    bool tall = fabsf(map.u[0]) + fabsf(map.u[1]) > fabsf(map.v[0]) + fabsf(map.v[1]);
    bool exact = fabsf(x) + fabsf(y) < 1e5F;
    float across = !exact ? 0.0F : tall ? map.u[0] : map.v[0];
    float down = !exact ? 0.0F : tall ? map.u[1] : map.v[1];
    return float3_of(floats_of(across), floats_of(down), floats_of(-(across * x + down * y)));
}

STRUCT(QuadPoint) {
    Floats u, v, w, z;
    Floats rest; // 1 - u * u - v * v, so it is above 0 inside the ellipse
    Mask inside; // the rectangle
};

// Without `turned` and `tilted` it skips the terms that are then 0.
FORMULA QuadPoint quad_point(QuadMap map, Floats x, Floats y, bool turned, bool tilted) {
    Floats u = x * map.u[0], v = y * map.v[1], w = ONES, z = floats_of(map.z[0]);
    if (turned || tilted) {
        u += y * map.u[1];
        v += x * map.v[0];
    }
    if (tilted) {
        w = x * map.w[0] + (y * map.w[1] + map.w[2]);
        u = (u + map.u[2]) / w;
        v = (v + map.v[2]) / w;
        z += u * map.z[1] + v * map.z[2];
    }
    Mask inside = BOTH(w > 0.0F, floats_max(floats_abs(u), floats_abs(v)) < 1.0F);
    return MAKE(QuadPoint)(u, v, w, z, 1.0F - (u * u + v * v), inside);
}

// Away from the picture's middle, perspective shears an impostor: its depths then lie up to so many
// radii inside the true sphere.
#define IMPOSTOR_SHEAR 0.3F

// Of a sphere's impostor. Its depth there is z + normal.z * radius.
FORMULA Float3 impostor_normal(QuadPoint point) {
    return float3_of(point.u, point.v, -floats_sqrt(floats_max(point.rest, ZEROS)));
}

FORMULA Floats glow_coverage(QuadPoint point) {
    Floats rest = floats_max(point.rest, ZEROS);
    return (rest * rest) * (rest * rest);
}

// The square of how far a step of one pixel, along x (axis 0) or y, goes in an image of this size
// that fills the quad.
FORMULA Floats quad_derivative(QuadMap map, QuadPoint point, int axis, float width, float height) {
    Floats du = (map.u[axis] - point.u * map.w[axis]) * (0.5F * width / point.w);
    Floats dv = (map.v[axis] - point.v * map.w[axis]) * (0.5F * height / point.w);
    return du * du + dv * dv;
}

// The squared number of texels to a pixel, which chooses a mip level: for all of a flat quad, and
// at a point of a tilted one.
FORMULA Floats flat_minification(ScreenQuad quad, float width, float height) {
    Floats ratio = floats_max(width / (2.0F * quad.half_width), height / (2.0F * quad.half_height));
    return ratio * ratio;
}

FORMULA Floats tilted_minification(QuadMap map, QuadPoint point, float width, float height) {
    Floats across = floats_max(quad_derivative(map, point, 0, width, height), ZEROS);
    return floats_max(quad_derivative(map, point, 1, width, height), across);
}
