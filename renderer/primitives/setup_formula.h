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

// The pixels whose sample points lie in an outline. `right` and `bottom` are past the last.
STRUCT(PixelBox) {
    Ints left, top, right, bottom;
    Mask shows;
};

FORMULA PixelBox outline_pixels(Lens lens, Outline outline) {
    Floats width = 2.0F * lens.center_x, height = 2.0F * lens.center_y;
    Ints left = pixel_after(outline.left, width), right = pixel_after(outline.right, width);
    Ints top = pixel_after(outline.top, height), bottom = pixel_after(outline.bottom, height);
    Mask ordered = BOTH(outline.left < outline.right, outline.top < outline.bottom); // so no NaN
    Mask shows = BOTH(BOTH(outline.shows, ordered), BOTH(left < right, top < bottom));
    return MAKE(PixelBox)(left, top, right, bottom, shows);
}

FORMULA Outline outline_replace(Outline outline, Mask where, Floats left, Floats top, Floats right,
                                Floats bottom) {
    outline.left = floats_choose(where, left, outline.left);
    outline.top = floats_choose(where, top, outline.top);
    outline.right = floats_choose(where, right, outline.right);
    outline.bottom = floats_choose(where, bottom, outline.bottom);
    return outline;
}

// A primitive that runs past the eye may reach any edge.
FORMULA Outline outline_widen(Lens lens, Outline outline, Mask passes) {
    return outline_replace(outline, passes, ZEROS, ZEROS, 2.0F * lens.center_x,
                           2.0F * lens.center_y);
}

// The start of the final pixel that holds a position, or a place outside the picture.
FORMULA Floats pixel_holding(Floats position, Floats size, Floats supersample) {
    Floats inside = floats_min(floats_max(position + SAMPLE_BIAS, ZEROS), size);
    Floats start = to_floats(to_ints(inside / supersample)) * supersample;
    return floats_choose(position + SAMPLE_BIAS >= 0.0F, start, size);
}

// Where it is `tiny`, the outline becomes the one pixel of the final picture that holds (x, y).
FORMULA Outline outline_shrink(Lens lens, Outline outline, Mask tiny, Floats x, Floats y) {
    Floats left = pixel_holding(x, 2.0F * lens.center_x, lens.supersample);
    Floats top = pixel_holding(y, 2.0F * lens.center_y, lens.supersample);
    outline.nearest = floats_choose(tiny, outline.middle, outline.nearest);
    return outline_replace(outline, tiny, left, top, left + lens.supersample,
                           top + lens.supersample);
}

// A Band, as kind.h describes it, or zeros where floats would place it too roughly.
FORMULA Triple band_if(Mask exact, Triple band) {
    return triple_choose(exact, band, triple_of(ZEROS, ZEROS, ZEROS));
}

// The band about the line through a pixel's number (x, y), along a way of unit length.
FORMULA Triple band_along(Floats x, Floats y, Floats way_x, Floats way_y, Floats reach) {
    Mask exact =
        BOTH(floats_abs(x) + floats_abs(y) < 1e5F, floats_abs(way_x) + floats_abs(way_y) < 2.0F);
    Triple line = triple_of(-way_y, way_x, x * way_y - y * way_x);
    return band_if(exact, triple_scale(line, 1.0F / (reach + 0.1F)));
}
