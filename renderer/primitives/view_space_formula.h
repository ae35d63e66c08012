// Points in view space, the lens that they are seen through, and the light on solids.
#pragma once

#include "base/formula.h"
#include "renderer/frame/screen_formula.h"

FORMULA Floats triple_dot(Triple a, Triple b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FORMULA Triple triple_scale(Triple a, Floats factor) {
    return triple_of(a.x * factor, a.y * factor, a.z * factor);
}

// a + b * factor
FORMULA Triple triple_add(Triple a, Triple b, Floats factor) {
    return triple_of(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
}

FORMULA Triple triple_from(Triple from, Triple to) {
    return triple_of(to.x - from.x, to.y - from.y, to.z - from.z);
}

FORMULA Triple triple_cross(Triple a, Triple b) {
    return triple_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FORMULA Triple triple_choose(Mask mask, Triple yes, Triple no) {
    return triple_of(floats_choose(mask, yes.x, no.x), floats_choose(mask, yes.y, no.y),
                     floats_choose(mask, yes.z, no.z));
}

// The picture runs from 0 to twice its centre, in samples, of which a final pixel has `supersample`
// along a side.
STRUCT(Lens) {
    Floats focal, per_focal, center_x, center_y, supersample;
    Floats perspective; // 1, or 0 for an orthographic view
};

// What x and y are divided by.
FORMULA Floats lens_divisor(Lens lens, Floats z) {
    return z * lens.perspective + (1.0F - lens.perspective);
}

FORMULA Mask lens_sees_depth(Lens lens, Floats z) {
    return BOTH(lens_divisor(lens, z) > DEPTH_NEAR, floats_abs(z) < DEPTH_FAR);
}

// The points seen in a pixel are `start + direction * t`, with t the depth beyond the start.
STRUCT(Ray) {
    Triple start, direction;
};

// It starts at the depth of a point and is measured from it, which keeps small solids exact.
FORMULA Ray lens_ray(Lens lens, Floats x, Floats y, Triple point) {
    Floats across = (x + (SAMPLE_OFFSET - lens.center_x)) * lens.per_focal;
    Floats down = (y + (SAMPLE_OFFSET - lens.center_y)) * lens.per_focal;
    Floats divisor = lens_divisor(lens, point.z);
    return MAKE(Ray)(triple_of(across * divisor - point.x, down * divisor - point.y, ZEROS),
                     triple_of(across * lens.perspective, down * lens.perspective, ONES));
}

// Where a primitive can be: a rectangle in samples, and its depths.
STRUCT(Outline) {
    Floats left, top, right, bottom;
    Floats nearest, middle; // blended ones are sorted by the second
    Mask shows;
};

// What a pixel sees of a primitive.
STRUCT(Contact) {
    Mask found;
    Floats z;
    Triple normal; // of unit length, where it is lit
    Floats along;  // from 0 to 1 between the ends of a segment
};

// The lamp is above and left of the eye. This multiplies a colour.
FORMULA Floats light_diffuse(Triple normal) {
    Floats facing = normal.x * -0.36F - normal.y * 0.48F - normal.z * 0.8F;
    return 0.25F + 0.8F * floats_max(facing, ZEROS);
}

// This is added to its red, green and blue.
FORMULA Floats light_shine(Triple normal) {
    Floats facing = normal.x * -0.1897F - normal.y * 0.253F - normal.z * 0.9487F;
    Floats shine = floats_max(facing, floats_of(0.125F)); // or its power would be a slow subnormal
    for (int i = 0; i < 5; i++)
        shine *= shine;
    return 0.4F * shine;
}
