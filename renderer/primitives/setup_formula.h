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
    return to_ints(floats_min(floats_max(edge, floats_of(0.0F)), size) + (1.0F - SAMPLE_OFFSET));
}

// The pixels whose sample points lie in an outline. `right` and `bottom` are past the last.
STRUCT(PixelBox) {
    Ints left, top, right, bottom;
    Mask shows;
};

FORMULA PixelBox outline_pixels(Lens lens, Outline outline) {
    PixelBox box;
    box.left = pixel_after(outline.left, 2.0F * lens.center_x);
    box.top = pixel_after(outline.top, 2.0F * lens.center_y);
    box.right = pixel_after(outline.right, 2.0F * lens.center_x);
    box.bottom = pixel_after(outline.bottom, 2.0F * lens.center_y);
    Mask ordered = BOTH(outline.left < outline.right, outline.top < outline.bottom); // so no NaN
    box.shows =
        BOTH(BOTH(outline.shows, ordered), BOTH(box.left < box.right, box.top < box.bottom));
    return box;
}

// The start of the final pixel that holds a position, or a place outside the picture.
FORMULA Floats pixel_holding(Floats position, Floats size, Floats supersample) {
    Floats inside = floats_min(floats_max(position + SAMPLE_BIAS, floats_of(0.0F)), size);
    Floats start = to_floats(to_ints(inside / supersample)) * supersample;
    return floats_choose(position + SAMPLE_BIAS >= 0.0F, start, size);
}

// Where it is `tiny`, the outline becomes the one pixel of the final picture that holds (x, y).
FORMULA Outline outline_shrink(Lens lens, Outline outline, Mask tiny, Floats x, Floats y) {
    Floats left = pixel_holding(x, 2.0F * lens.center_x, lens.supersample);
    Floats top = pixel_holding(y, 2.0F * lens.center_y, lens.supersample);
    outline.left = floats_choose(tiny, left, outline.left);
    outline.top = floats_choose(tiny, top, outline.top);
    outline.right = floats_choose(tiny, left + lens.supersample, outline.right);
    outline.bottom = floats_choose(tiny, top + lens.supersample, outline.bottom);
    outline.nearest = floats_choose(tiny, outline.middle, outline.nearest);
    return outline;
}

// A Band, as kind.h describes it, or zeros where floats would place it too roughly.
FORMULA Triple band_if(Mask exact, Triple band) {
    return triple_choose(exact, band, triple_of(floats_of(0.0F), floats_of(0.0F), floats_of(0.0F)));
}

// The band about the line through a pixel's number (x, y), along a way of unit length.
FORMULA Triple band_along(Floats x, Floats y, Floats way_x, Floats way_y, Floats reach) {
    Mask exact =
        BOTH(floats_abs(x) + floats_abs(y) < 1e5F, floats_abs(way_x) + floats_abs(way_y) < 2.0F);
    Triple line = triple_of(-way_y, way_x, x * way_y - y * way_x);
    return band_if(exact, triple_scale(line, 1.0F / (reach + 0.1F)));
}
