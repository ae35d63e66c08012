// A ball, which each pixel's ray is cast at.
#pragma once

#include "renderer/primitives/setup_formula.h"

STRUCT(Ball) {
    Float3 center;
    Floats radius;
};

// Where a solid's picture starts and ends along some way on the screen, over the focal length.
STRUCT(Silhouette) {
    Floats low, high;
};

// `ahead` if all of it is in front of the eye. It lies within `radius` of its centre, and within
// `depth` along the view.
FORMULA ScreenBounds solid_bounds(Projection proj, Float3 center, Silhouette x, Silhouette y,
                                  Mask ahead, Floats radius, Floats depth) {
    // One that runs past the eye shows unless it is wholly beyond an edge.
    Floats divisor = clip_w(proj, center.z);
    Floats slope_x = proj.center_x * proj.per_focal, slope_y = proj.center_y * proj.per_focal;
    Mask near_x = floats_abs(center.x) < slope_x * divisor + radius * (1.0F + slope_x);
    Mask near_y = floats_abs(center.y) < slope_y * divisor + radius * (1.0F + slope_y);
    Mask shows = BOTH(depth_in_range(proj, center.z + depth), EITHER(ahead, BOTH(near_x, near_y)));
    ScreenBounds bounds =
        MAKE(ScreenBounds)(x.low * proj.focal + proj.center_x, y.low * proj.focal + proj.center_y,
                           x.high * proj.focal + proj.center_x, y.high * proj.focal + proj.center_y,
                           center.z - depth, center.z, shows);
    return bounds_widen(proj, bounds, NOT(ahead));
}

// `slope` is its centre's place. The rest are the squares of its radius over its divisor: across
// the view, and as far as perspective goes in depth.
FORMULA Silhouette ball_silhouette(Floats slope, Floats side, Floats depth) {
    Floats reach = floats_sqrt(floats_max(side + slope * slope * depth - side * depth, ZEROS));
    Floats nearing = 1.0F / (1.0F - depth);
    return MAKE(Silhouette)((slope - reach) * nearing, (slope + reach) * nearing);
}

FORMULA ScreenBounds ball_bounds(Projection proj, Ball ball) {
    Floats divisor = clip_w(proj, ball.center.z), shrink = 1.0F / divisor;
    Floats side = (ball.radius * shrink) * (ball.radius * shrink), depth = side * proj.perspective;
    return solid_bounds(proj, ball.center, ball_silhouette(ball.center.x * shrink, side, depth),
                        ball_silhouette(ball.center.y * shrink, side, depth),
                        BOTH(divisor > 0.0F, depth < 0.99F), ball.radius, ball.radius);
}

// Where a ray enters the unit ball: `z` is its t, and `normal` the point.
FORMULA RayHit unit_ball_hit(Float3 start, Float3 direction) {
    Float3 moment = float3_cross(start, direction);
    Floats speed_squared = float3_dot(direction, direction);
    Floats discriminant = speed_squared - float3_dot(moment, moment);
    Floats root = floats_sqrt(floats_max(discriminant, ZEROS));
    Floats t = (-float3_dot(start, direction) - root) / speed_squared;
    return MAKE(RayHit)(discriminant > 0.0F, t, float3_madd(start, direction, t), ZEROS);
}

FORMULA RayHit ball_hit(Projection proj, Ball ball, Floats x, Floats y) {
    Ray ray = pixel_ray(proj, x, y, ball.center);
    RayHit hit = unit_ball_hit(float3_scale(ray.start, 1.0F / ball.radius), ray.direction);
    hit.z = ball.center.z + hit.z * ball.radius;
    hit.found = BOTH(hit.found, depth_in_range(proj, hit.z));
    return hit;
}

// `zoom` is the samples to a view unit at its centre.
FORMULA Mask ball_is_tiny(Projection proj, Floats radius, Floats zoom) {
    return BOTH(zoom > 0.0F, radius * zoom < TINY_SIDE / 2.0F * proj.supersample);
}

// In pixels of the final picture.
FORMULA Floats ball_area(Projection proj, Floats radius, Floats zoom) {
    Floats side = radius * zoom / proj.supersample;
    return FLOAT_PI * side * side;
}

// How far from a ball's centre a liquid's surface may span a gap, in radii.
#define LIQUID_REACH 1.8F

// A liquid's ball leaves its radius on the screen in the alpha of its pixels. That byte falls by 16
// with each doubling, from 255 at half a pixel, so a tiny ball's plain opaque colour is right too.
#define LARGEST_CODED 0.25F // of the picture's height

FORMULA Ints radius_code(Projection proj, Ball ball) {
    Floats samples = ball.radius * proj.focal / floats_abs(clip_w(proj, ball.center.z));
    samples = floats_min(samples, LARGEST_CODED * 2.0F * proj.center_y);
    Floats halves = floats_max(2.0F * samples / proj.supersample, ONES);
    return 255 - ((floats_bits(halves) - floats_bits(ONES) + (1 << 18)) >> 19);
}

// In samples.
FORMULA Floats coded_radius(Projection proj, Ints code) {
    return floats_of_bits(floats_bits(0.5F * ONES) + ((255 - code) << 19)) * proj.supersample;
}
