// The colours across a triangle, and where a row puts a mesh.
#pragma once

#include "renderer/primitives/triangle/triangle_formula.h"

// One byte of three packed colours, mixed.
FORMULA Ints channel_mix(Ints a, Ints b, Ints c, int shift, Float3 weights) {
    Float3 bytes = float3_of(to_floats(a >> shift & 255), to_floats(b >> shift & 255),
                             to_floats(c >> shift & 255));
    return to_ints(corner_mix(bytes, weights) + 0.5F);
}

// With a logarithmic norm, a corner's number is its value, scaled. Otherwise it is its place.
FORMULA Floats log_place(Floats number, Floats factor, Floats offset) {
    Floats place = floats_log2(floats_max(number, floats_of(1e-37F))) * factor + offset;
    place = floats_choose(number > 0.0F, place, factor * -1e6F);
    return floats_choose(below_infinity(number), place, number);
}

// The colour at a place from 0 to 1 along a colour map. The Extremes come after its own.
FORMULA Ints place_index(Floats place, int count) {
    Ints index = to_ints(saturate(place) * to_floats(ints_of(count - 1)) + 0.5F);
    index = choose(place < -1e-5F, ints_of(count + EXTREME_UNDER), index);
    index = choose(place > 1.00001F, ints_of(count + EXTREME_OVER), index);
    return choose(below_infinity(place), index, ints_of(count + EXTREME_BAD));
}

// One byte of an edge's colour, laid over a face's.
FORMULA Ints channel_over(Ints edge, Ints face, int shift) {
    Floats share = to_floats(edge >> 24 & 255) / 255.0F;
    return channel_mix(face, edge, edge, shift, float3_of(1.0F - share, share, ZEROS));
}

// A row of a mesh: its own X, Y and Z, of unit length, and how much it scales each.
STRUCT(Instance) {
    Float3 center;
    Triangle axes;
    Float3 scales;
};

FORMULA Float3 instance_point(Instance row, Float3 v) {
    return float3_madd(row.center, triangle_mix(row.axes, float3_product(v, row.scales)), ONES);
}

// It is not of unit length.
FORMULA Float3 instance_normal(Instance row, Float3 n) {
    Float3 s = float3_scale(row.scales, 1.0F / float3_greatest(row.scales));
    return triangle_mix(row.axes, float3_of(n.x * s.y * s.z, n.y * s.z * s.x, n.z * s.x * s.y));
}

// The sign that triangle_facing() has for the hidden faces of a mesh with this `winding`, or 0 if
// the eye may be inside it. `radius` is that of the row.
FORMULA Floats instance_hidden_side(Projection proj, Instance row, Floats radius, Floats winding) {
    Floats handedness = float3_dot(float3_cross(row.axes.a, row.axes.b), row.axes.c);
    Mask inside = float3_dot(row.center, row.center) < radius * radius * proj.perspective;
    return floats_choose(inside, ZEROS, winding * handedness);
}
