// How much of the light reaches a point: percentage-closer soft shadows (Fernando, 2005), with the
// receiver's own plane as the bias. One window of taps serves both to find the blockers' distance
// and to filter, so a shadow is sharp at a contact and softer away from it.
#pragma once

#include "renderer/primitives/light_formula.h"

// Lengths are in texels.
#define SHADOW_WINDOW 6         // taps along a side
#define SHADOW_SHARPEST 1.3F    // the filter's least radius
#define SHADOW_SPREAD 0.06F     // what it gains for each texel to the blocker
#define SHADOW_LIFT 0.75F       // a point is looked up this far out along its normal
#define SHADOW_SLOPE_ERROR 0.3F // the share of a plane's slope that is not trusted
#define SHADOW_FADE 0.15F       // the share of a map's reach in which the next takes over

// From the main view's space to a map's, where x and y are texels' numbers and z is away from the
// light.
STRUCT(ShadowMap) {
    vec3 across, down, away; // of unit length
    vec3 offset;
    float per_unit;
    float middle_x, middle_y, reach; // the square that it answers for
    float last_x, last_y;            // where the last window starts, with room for load_sixes()
    float first_row, spare;          // for the gl back end, which keeps all maps in one texture
};

// A surface's point, in the main view's space.
STRUCT(Receiver) {
    Float3 position, normal;
    Floats lift;
};

// `z` is from a key that has lost the bits of `rank_mask`. A stamp stands for all of a sprite that
// is smaller than its pixel, and so faces the light from anywhere in that.
FORMULA Receiver receiver_at(Projection proj, Floats x, Floats y, Floats z, float rank_mask,
                             Lighting light, Float3 normal, Floats lift, Mask stamp) {
    Float3 position = pixel_ray(proj, x, y, float3_of(ZEROS, ZEROS, z)).start;
    Floats pixel = clip_w(proj, z) * proj.per_focal * proj.supersample;
    float key_error = (rank_mask + 2.0F) / 2097152.0F;
    return MAKE(Receiver)(float3_of(position.x, position.y, z),
                          float3_choose(stamp, light.toward, normal),
                          floats_choose(stamp, pixel, lift) + floats_abs(z) * key_error);
}

STRUCT(ShadowProbe) {
    Ints left, top;          // of its window
    Floats x, y, z;          // x and y count from there
    Floats slope_x, slope_y; // of the receiver's z
    Floats weight;           // 0 where the map has no answer
};

FORMULA Floats vec3_dot(const vec3 a, Float3 b) {
    return a[0] * b.x + a[1] * b.y + a[2] * b.z;
}

FORMULA Float3 shadow_turn(ShadowMap map, Float3 way) {
    return float3_of(vec3_dot(map.across, way), vec3_dot(map.down, way), vec3_dot(map.away, way));
}

FORMULA ShadowProbe shadow_probe(ShadowMap map, Receiver receiver) {
    Float3 normal = shadow_turn(map, receiver.normal);
    Float3 at = float3_scale(shadow_turn(map, receiver.position), floats_of(map.per_unit));
    at = float3_madd(at, normal, SHADOW_LIFT + receiver.lift * map.per_unit);
    Floats x = at.x + map.offset[0], y = at.y + map.offset[1];
    Floats before = floats_of(0.5F * SHADOW_WINDOW - 1);
    Ints left = to_ints(floats_min(floats_max(x - before, ZEROS), floats_of(map.last_x)));
    Ints top = to_ints(floats_min(floats_max(y - before, ZEROS), floats_of(map.last_y)));
    Floats steepness = 1.0F / floats_max(-normal.z, floats_of(0.05F));
    Floats aside = floats_max(floats_abs(x - map.middle_x), floats_abs(y - map.middle_y));
    return MAKE(ShadowProbe)(left, top, x - to_floats(left), y - to_floats(top),
                             at.z + map.offset[2], normal.x * steepness, normal.y * steepness,
                             saturate((map.reach - aside) * (1.0F / (SHADOW_FADE * map.reach))));
}

FORMULA Floats tap_weight(Floats away, Floats per_radius) {
    Floats share = away * per_radius, rest = floats_max(1.0F - share * share, ZEROS);
    return rest * rest;
}

// No deeper than the receiver is, at a tap so far along one axis.
FORMULA Floats tap_rise(Floats away, Floats slope) {
    return away * slope - SHADOW_SLOPE_ERROR * floats_abs(away * slope);
}

// The share of the light that is blocked. The window's depths go row by row, and are infinite where
// nothing is.
FORMULA Floats shadow_filter(ShadowProbe probe,
                             const Floats depths[SHADOW_WINDOW * SHADOW_WINDOW]) {
    Floats rises[SHADOW_WINDOW], weights[SHADOW_WINDOW];
    Floats covers[SHADOW_WINDOW * SHADOW_WINDOW];
    Floats per_radius = floats_of(2.0F / SHADOW_WINDOW), gaps = ZEROS, blockers = floats_of(1e-6F);
    for (int x = 0; x < SHADOW_WINDOW; x++) {
        rises[x] = tap_rise(floats_of(x) - probe.x, probe.slope_x);
        weights[x] = tap_weight(floats_of(x) - probe.x, per_radius);
    }
    for (int y = 0; y < SHADOW_WINDOW; y++) {
        Floats z = probe.z + tap_rise(floats_of(y) - probe.y, probe.slope_y);
        Floats row_gaps = ZEROS, row_blockers = ZEROS;
        for (int x = 0; x < SHADOW_WINDOW; x++) {
            int tap = y * SHADOW_WINDOW + x;
            Floats gap = floats_max(z + rises[x] - depths[tap], ZEROS);
            covers[tap] = floats_min(gap * 4.0F, ONES);
            row_gaps += gap * weights[x];
            row_blockers += covers[tap] * weights[x];
        }
        Floats weight = tap_weight(floats_of(y) - probe.y, per_radius);
        gaps += row_gaps * weight;
        blockers += row_blockers * weight;
    }

    per_radius = floats_max(1.0F / (SHADOW_SHARPEST + SHADOW_SPREAD * gaps / blockers), per_radius);
    Floats blocked = ZEROS, across = ZEROS, down = ZEROS;
    for (int x = 0; x < SHADOW_WINDOW; x++) {
        weights[x] = tap_weight(floats_of(x) - probe.x, per_radius);
        across += weights[x];
    }
    for (int y = 0; y < SHADOW_WINDOW; y++) {
        Floats row = ZEROS, weight = tap_weight(floats_of(y) - probe.y, per_radius);
        for (int x = 0; x < SHADOW_WINDOW; x++)
            row += covers[y * SHADOW_WINDOW + x] * weights[x];
        blocked += row * weight;
        down += weight;
    }
    return blocked / floats_max(across * down, floats_of(1e-6F));
}

// What multiplies a stamp's colour: its share of the light on the lit side of a sphere.
FORMULA Floats stamp_light(Floats visibility) {
    return 1.0F - (1.0F - visibility) * (DIRECT_LIGHT / (DIRECT_LIGHT + 1.5F * AMBIENT_LIGHT));
}
