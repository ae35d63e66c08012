// Ambient occlusion and outlines, from depths alone.
//
// Depths are a height field, measured in pixels. A place is occluded as far as the field rises on
// both sides of it, so a plane at any tilt, and whatever is convex, stays light. Near pairs of taps
// are read at each pixel. Far ones are read on a coarse grid, whose cells pixels then take from.
#pragma once

#include "base/formula.h"

// The depths of an empty pixel, and of one beyond the picture. No sprite's passes the limit.
#define SSAO_EMPTY 4e7F
#define SSAO_OUTSIDE (-4e7F)
#define SSAO_LIMIT 1e7F

#define NEAR_TAPS 8
#define FAR_TAPS 64
#define OUTLINE_TAPS 4
#define BLUR_TAPS 9 // three rows of three cells

STRUCT(Mean) {
    Floats sum, weight;
};

// It starts with a zero of this weight.
FORMULA Mean mean_of(float weight) {
    return MAKE(Mean)(ZEROS, floats_of(weight));
}

FORMULA Mean mean_add(Mean mean, Floats value, Floats weight) {
    return MAKE(Mean)(mean.sum + value * weight, mean.weight + weight);
}

FORMULA Floats within(Floats value, float low, float high) {
    return floats_min(floats_max(value, floats_of(low)), floats_of(high));
}

FORMULA Mask ssao_filled(Floats depth) {
    return floats_abs(depth) <= SSAO_LIMIT;
}

// Close to the sine of the slope's angle.
FORMULA Floats elevation(Floats slope) {
    Floats held = within(slope, -2.0F, 2.0F);
    return held * (1.0F - 0.25F * floats_abs(held));
}

// Adds the depths `a` and `b`, which lie either side of `depth` at a distance of 1 / `inverse`. A
// pair whose slope passes 1 / `doubt` has met something that floats in front. It is left out, so
// that the rest decide, and that thing has no halo, dark or light.
FORMULA Mean occlusion_add(Mean mean, Floats depth, Floats a, Floats b, float inverse,
                           float doubt) {
    Floats slope_a = (depth - a) * inverse;
    Floats slope_b = (depth - b) * inverse;
    Floats closed = within(elevation(slope_a) + elevation(slope_b), 0.0F, 1.0F);
    Floats trust = within(2.0F - floats_max(slope_a, slope_b) * doubt, 0.0F, 1.0F);
    return mean_add(mean, closed, trust);
}

// Where few pairs are left, occlusion fades rather than rest on them.
FORMULA Mean occlusion_start(float taps) {
    return mean_of(0.1F * taps);
}

// A cell stands for one surface: by turns the farthest that it holds (`side` 1) and the nearest
// (-1), so that a pixel on either side of an edge finds its own close by.
FORMULA Floats cell_extreme(Floats extreme, Floats depth, Floats side) {
    return floats_choose(ssao_filled(depth), floats_max(extreme, depth * side), extreme);
}

// `tolerance` is the difference in depth that is still one surface.
FORMULA Mean cell_add(Mean mean, Floats extreme, Floats depth, Floats side, float tolerance) {
    Floats share = within(2.0F - (extreme - depth * side) * (1.0F / tolerance), 0.0F, 1.0F);
    return mean_add(mean, depth, floats_choose(ssao_filled(depth), share, ZEROS));
}

FORMULA Floats cell_depth(Mean mean) {
    return floats_choose(mean.weight > 0.0F, mean.sum / mean.weight, floats_of(SSAO_EMPTY));
}

// Adds one of the cells about a pixel. One far behind the pixel cannot darken it.
FORMULA Mean cell_share(Mean mean, Floats depth, Floats cell, Floats occlusion, Floats nearness,
                        float tolerance) {
    Floats behind = (cell - depth) * (1.0F / tolerance);
    Floats applies = within(1.25F - 0.125F * behind, 0.0F, 1.0F);
    return mean_add(mean, occlusion * applies, nearness / (1.0F + behind * behind));
}

// A binomial kernel. It cancels the chequer of near and far cells along an edge, which every far
// tap would otherwise print on a smooth floor.
FORMULA Floats blur_weight(int tap) {
    return floats_of((tap % 3 == 1 ? 2.0F : 1.0F) * (tap / 3 == 1 ? 2.0F : 1.0F));
}

// The share of the light that is left.
FORMULA Floats occlusion_light(Floats close, Floats distant, float strength) {
    Floats thickness = (0.7F * close + 2.2F * distant) * strength;
    return 1.0F / (1.0F + thickness * (1.0F + 0.5F * thickness));
}

// 1 just behind a jump in depth, and just inside a silhouette. Taps are as in occlusion_add().
FORMULA Floats outline_edge(Floats depth, Floats a, Floats b, float inverse) {
    Floats front = floats_min(a, b);
    Floats back = floats_max(a, b);
    Floats tilt = within((back - depth) * inverse, 0.0F, 20.0F);
    Floats jump = within(((depth - front) * inverse - tilt) * 0.5F - 0.25F, 0.0F, 1.0F);
    Floats edge = floats_choose(back > SSAO_LIMIT, ONES, jump);
    // What is thinner than the line would be all line.
    return floats_choose(ssao_filled(front), edge, ZEROS);
}

FORMULA Floats outline_light(Floats edges, float strength) {
    return 1.0F - strength * floats_min(0.4F * edges, ONES);
}
