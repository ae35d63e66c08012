// A liquid's surface, from a picture of its balls' depths and colours.
//
// Steps of two kinds each read a ring of taps about a pixel, at strides that fall to one pixel, as
// in an a-trous filter. The first kind closes the gaps between balls. The second is the
// narrow-range filter of Truong and Yuksel (2018). Both take taps in opposite pairs, which leaves a
// plane as it is and an outline where it is. All lengths are multiples of the balls' radius, so the
// surface is the same at any zoom.
#pragma once

#include "renderer/primitives/ellipsoid/ball_formula.h"

#define LIQUID_EMPTY 1e32F // the depth where there is none

#define RING_PAIRS 4
#define RING_TAPS 8 // in the order of their angles

// The longest strides, in radii.
#define PIT_STRIDE 0.35F   // that fills a pit
#define BRIDGE_STRIDE 0.8F // that fills a gap between two balls
#define SHORE_STRIDE 2.4F  // that fills a notch in a body's outline
#define DEPTH_STRIDE 3.6F  // that smooths depths
#define COLOR_STRIDE 1.3F  // that blends colours
#define HOLLOW_STRIDE 4.0F // that measures a hollow
#define DEEPEST_HOLLOW 5.0F

#define STRIDE_SLACK 0.75F // samples, since taps are whole

// Two balls join if their depths differ by less than this many radii.
#define PAIRED_DEPTH 3.0F

// Its balls cast its shadow, and its surface may lie this many radii inside them.
#define LIQUID_LIFT 2.5F

// The share of a pixel that a tap has, at most.
#define TAP_WEIGHT (1.0F / 9.0F)

STRUCT(LiquidSample) {
    Floats depth;
    Ints color; // with a radius_code() in place of its alpha
};

FORMULA Floats fourth_power(Floats value) {
    return (value * value) * (value * value);
}

FORMULA Mask liquid_filled(Floats depth) {
    return depth < DEPTH_FAR;
}

FORMULA Ints liquid_code(Ints color) {
    return color >> 24 & 255;
}

// In view units, from samples.
FORMULA Floats liquid_length(Projection proj, Floats samples, Floats depth) {
    return samples * clip_w(proj, depth) * proj.per_focal;
}

// A ball's radius on the screen and in view units. One that is smaller than a pixel is smoothed as
// if it were not.
STRUCT(LiquidScale) {
    Floats samples, radius;
};

FORMULA LiquidScale liquid_scale(Projection proj, LiquidSample own) {
    Floats samples = floats_max(coded_radius(proj, liquid_code(own.color)), proj.supersample);
    return MAKE(LiquidScale)(samples, liquid_length(proj, samples, own.depth));
}

FORMULA Floats pair_middle(LiquidSample taps[RING_TAPS], int pair) {
    return 0.5F * (taps[pair].depth + taps[pair + RING_PAIRS].depth);
}

FORMULA Floats pair_difference(LiquidSample taps[RING_TAPS], int pair) {
    return floats_abs(taps[pair].depth - taps[pair + RING_PAIRS].depth);
}

// The farthest of the three taps that follow this one.
FORMULA Floats ring_side(LiquidSample taps[RING_TAPS], int tap) {
    return floats_max(
        floats_max(taps[(tap + 1) % RING_TAPS].depth, taps[(tap + 2) % RING_TAPS].depth),
        taps[(tap + 3) % RING_TAPS].depth);
}

// A pixel is in a gap between two taps whose middle is nearer than this.
FORMULA Floats gap_depth(LiquidSample own, LiquidScale scale) {
    return floats_choose(liquid_filled(own.depth), own.depth - scale.radius, floats_of(DEPTH_FAR));
}

// A pixel in a gap between two neighbouring balls takes their middle, and the nearer's colour.
FORMULA LiquidSample liquid_fill(Projection proj, LiquidSample own, LiquidScale scale,
                                 LiquidSample taps[RING_TAPS], float stride) {
    Floats nearest = gap_depth(own, scale);
    for (int i = 0; i < RING_PAIRS; i++) {
        LiquidSample a = taps[i], b = taps[i + RING_PAIRS];
        Floats middle = pair_middle(taps, i);
        Floats samples = coded_radius(proj, ints_max(liquid_code(a.color), liquid_code(b.color)));
        Floats range = PAIRED_DEPTH * liquid_length(proj, samples, middle);
        Floats side = floats_min(ring_side(taps, i), ring_side(taps, i + RING_PAIRS));
        Mask notch = BOTH(side<middle + range, SHORE_STRIDE * samples> stride);
        Mask spans = EITHER(notch, BRIDGE_STRIDE * samples + STRIDE_SLACK > stride);
        Mask fills = BOTH(BOTH(middle < nearest, pair_difference(taps, i) < range), spans);
        Ints nearer = choose(a.depth < b.depth, a.color, b.color);
        nearest = floats_choose(fills, middle, nearest);
        own.depth = floats_choose(fills, middle, own.depth);
        own.color = choose(fills, nearer, own.color);
    }
    return own;
}

FORMULA Mask liquid_lifts(LiquidSample own, LiquidScale scale, float stride) {
    return BOTH(liquid_filled(own.depth), BRIDGE_STRIDE * scale.samples + STRIDE_SLACK > stride);
}

// The depth of a pixel in a crease between balls, once it has come forward to their middle. Beside
// something in front, only a pit is lifted, to the level of its other side.
FORMULA Floats liquid_lift(LiquidSample own, LiquidScale scale, LiquidSample taps[RING_TAPS],
                           float stride) {
    Mask pit = PIT_STRIDE * scale.samples + STRIDE_SLACK > stride;
    Floats depth = own.depth, highest = own.depth - 2.0F * PAIRED_DEPTH * scale.radius;
    for (int i = 0; i < RING_PAIRS; i++) {
        Mask paired = pair_difference(taps, i) < PAIRED_DEPTH * scale.radius;
        Floats farther = floats_max(taps[i].depth, taps[i + RING_PAIRS].depth);
        Floats level = floats_choose(paired, pair_middle(taps, i), farther);
        depth = floats_choose(BOTH(EITHER(paired, pit), level > highest), floats_min(level, depth),
                              depth);
    }
    return floats_choose(liquid_lifts(own, scale, stride), depth, own.depth);
}

// How much of a step applies. `radii` is its stride. It fades in over the ratio of two strides, so
// that the smoothing grows evenly with the radius.
FORMULA Floats step_share(Floats radii, float longest) {
    return saturate((1.0F - radii * (1.0F / longest)) * 3.4F);
}

// `radii` is the stride.
FORMULA Floats liquid_smooth_depth(LiquidSample own, LiquidScale scale,
                                   LiquidSample taps[RING_TAPS], Floats radii) {
    Floats range = scale.radius * (2.6F + 0.5F * radii), per_range = 1.0F / range;
    // Taps out of range in front are left out. At an outline the surface bends as one ball does.
    Floats rim = 0.5F * scale.radius * floats_min(radii * radii, ONES) * saturate(2.0F - radii);
    // That takes a whole drop back, so the strides that span one bring it forward first.
    Floats advance = -0.55F * scale.radius * saturate(radii - 1.0F), pull = ZEROS;
    for (int i = 0; i < RING_PAIRS; i++) {
        Floats bend = pair_middle(taps, i) - own.depth;
        Mask spanned = floats_min(taps[i].depth, taps[i + RING_PAIRS].depth) > own.depth + range;
        Floats outside = floats_choose(spanned, rim + advance, rim);
        outside = floats_choose(bend > 0.0F, outside, ZEROS);
        // The range has a soft end, or an edge between two surfaces would break into dashes.
        Floats astray = bend * per_range;
        pull +=
            outside + fourth_power(floats_max(1.0F - astray * astray, ZEROS)) * (bend - outside);
    }
    Floats depth = own.depth + pull * (2.0F * TAP_WEIGHT * step_share(radii, DEPTH_STRIDE));
    return floats_choose(liquid_filled(own.depth), depth, own.depth);
}

// It sums two channels in each integer, in 128ths. The radius is blended as they are.
FORMULA Ints liquid_smooth_color(LiquidSample own, LiquidScale scale, LiquidSample taps[RING_TAPS],
                                 Floats radii) {
    Floats range = scale.radius * (2.0F + 2.0F * radii);
    Ints even = ints_of(0), odd = ints_of(0);
    for (int i = 0; i < RING_TAPS; i++) {
        Ints color =
            choose(floats_abs(taps[i].depth - own.depth) < range, taps[i].color, own.color);
        even += color & 0xff00ff;
        odd += color >> 8 & 0xff00ff;
    }
    Ints weight = to_ints(128.0F * TAP_WEIGHT * step_share(radii, COLOR_STRIDE));
    Ints rest = 128 - RING_TAPS * weight;
    even = (even * weight + (own.color & 0xff00ff) * rest + 0x400040) >> 7;
    odd = (odd * weight + (own.color >> 8 & 0xff00ff) * rest + 0x400040) >> 7;
    return choose(liquid_filled(own.depth), (even & 0xff00ff) | (odd & 0xff00ff) << 8, own.color);
}

// How far a pixel lies behind the middle of two taps, unless one is of something else.
FORMULA Floats hollow_depth(Floats bend, Floats radius) {
    return floats_choose(bend < DEEPEST_HOLLOW * radius, floats_max(bend, ZEROS), ZEROS);
}

// Filters bring a hollow forward, where it would show through the wall that made it. So the surface
// gives a pixel its colour only if it is in front even at this depth. `across` and `down` are the
// middles of pairs of taps, HOLLOW_STRIDE away.
FORMULA Floats liquid_contact_depth(LiquidSample own, LiquidScale scale, Floats across,
                                    Floats down) {
    return own.depth + 0.5F * scale.radius + hollow_depth(own.depth - across, scale.radius) +
           hollow_depth(own.depth - down, scale.radius);
}

// The change in depth over one sample, in samples. Beside a jump it is that of the other side
// alone, by van Albada's limiter.
FORMULA Floats liquid_slope(Floats before, Floats depth, Floats after, Floats per_sample) {
    Floats a = floats_max((depth - before) * per_sample, floats_of(-1e6F));
    Floats b = floats_min((after - depth) * per_sample, floats_of(1e6F));
    return (a + b) * floats_max(a * b, ZEROS) / (a * a + b * b + 1e-6F);
}

// At the pixel (x, y), from the depths of its four neighbours.
FORMULA Float3 liquid_normal(Projection proj, Floats x, Floats y, LiquidSample own, Floats left,
                             Floats right, Floats above, Floats below) {
    Floats per_sample = 1.0F / liquid_length(proj, ONES, own.depth);
    Floats across = liquid_slope(left, own.depth, right, per_sample);
    Floats down = liquid_slope(above, own.depth, below, per_sample);
    Float3 ray = pixel_ray(proj, x, y, float3_of(ZEROS, ZEROS, ZEROS)).direction;
    Float3 normal = float3_of(across, down, -1.0F - across * ray.x - down * ray.y);
    return float3_scale(normal, 1.0F / floats_sqrt(float3_dot(normal, normal)));
}
