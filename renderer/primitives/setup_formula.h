// The steps of primitive setup that are the same for every kind.
#pragma once

#include "renderer/model/alpha_test_mipmaps.h"
#include "renderer/primitives/view_space_formula.h"

// Below this alpha a primitive draws nothing.
FORMULA int least_alpha(bool opaque) {
    return opaque ? CUTOUT_ALPHA : 1;
}

// The first pixel whose sample point is past an edge.
FORMULA Ints pixel_after(Floats edge, Floats size) {
    return to_ints(floats_min(floats_max(edge, ZEROS), size) + (1.0F - SAMPLE_OFFSET));
}

// The pixels whose sample points lie in the bounds. `right` and `bottom` are past the last.
STRUCT(PixelBox) {
    Ints left, top, right, bottom;
    Mask shows;
};

FORMULA PixelBox bounds_pixels(Projection proj, ScreenBounds bounds) {
    Floats width = 2.0F * proj.center_x, height = 2.0F * proj.center_y;
    Ints left = pixel_after(bounds.left, width), right = pixel_after(bounds.right, width);
    Ints top = pixel_after(bounds.top, height), bottom = pixel_after(bounds.bottom, height);
    Mask ordered = BOTH(bounds.left < bounds.right, bounds.top < bounds.bottom); // so no NaN
    Mask shows = BOTH(BOTH(bounds.shows, ordered), BOTH(left < right, top < bottom));
    return MAKE(PixelBox)(left, top, right, bottom, shows);
}

FORMULA ScreenBounds bounds_replace(ScreenBounds bounds, Mask where, Floats left, Floats top,
                                    Floats right, Floats bottom) {
    bounds.left = floats_choose(where, left, bounds.left);
    bounds.top = floats_choose(where, top, bounds.top);
    bounds.right = floats_choose(where, right, bounds.right);
    bounds.bottom = floats_choose(where, bottom, bounds.bottom);
    return bounds;
}

// A primitive that runs past the eye may reach any edge.
FORMULA ScreenBounds bounds_widen(Projection proj, ScreenBounds bounds, Mask passes) {
    return bounds_replace(bounds, passes, ZEROS, ZEROS, 2.0F * proj.center_x, 2.0F * proj.center_y);
}

// The start of the final pixel that holds a position, or a place outside the picture.
FORMULA Floats pixel_holding(Floats position, Floats size, Floats supersample) {
    Floats inside = floats_min(floats_max(position + SAMPLE_BIAS, ZEROS), size);
    Floats start = to_floats(to_ints(inside / supersample)) * supersample;
    return floats_choose(position + SAMPLE_BIAS >= 0.0F, start, size);
}

// Where it is `tiny`, the bounds become the one pixel of the final picture that holds (x, y).
FORMULA ScreenBounds bounds_shrink(Projection proj, ScreenBounds bounds, Mask tiny, Floats x,
                                   Floats y) {
    Floats left = pixel_holding(x, 2.0F * proj.center_x, proj.supersample);
    Floats top = pixel_holding(y, 2.0F * proj.center_y, proj.supersample);
    bounds.nearest = floats_choose(tiny, bounds.middle, bounds.nearest);
    return bounds_replace(bounds, tiny, left, top, left + proj.supersample, top + proj.supersample);
}

// A Band, as kind.h describes it, or zeros where floats would place it too roughly.
FORMULA Float3 band_if(Mask exact, Float3 band) {
    return float3_choose(exact, band, float3_of(ZEROS, ZEROS, ZEROS));
}

// The band about the line through a pixel's number (x, y), along a way of unit length.
FORMULA Float3 band_along(Floats x, Floats y, Floats way_x, Floats way_y, Floats reach) {
    Mask exact =
        BOTH(floats_abs(x) + floats_abs(y) < 1e5F, floats_abs(way_x) + floats_abs(way_y) < 2.0F);
    Float3 line = float3_of(-way_y, way_x, x * way_y - y * way_x);
    return band_if(exact, float3_scale(line, 1.0F / (reach + 0.1F)));
}
