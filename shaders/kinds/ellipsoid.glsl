// A convex solid, by the formulas that kernel_ellipsoid.c uses. A ball has FLAG_ROUND.
#include "renderer/primitives/ellipsoid/convex_formula.h"

PASSED vec4 ellipsoid_ball;                        // its centre and greatest radius
PASSED vec3 ellipsoid_a, ellipsoid_b, ellipsoid_c; // of its inverse
PASSED int ellipsoid_shape;

bool is_ball(uint flags) {
    return !TURNS || has(flags, FLAG_ROUND);
}

#ifdef SETUP_STAGE
PrimitiveSetup ellipsoid_setup(Pose pose) {
    float zoom = pixels_per_unit(pose.position.z);
    float per_pixel = pixel_scale(batch_proj(), pose.position) / zoom;
    vec3 radii = pose.size * (has(item.flags, FLAG_SIZE_PX) ? 0.5 * per_pixel : 0.5);
    if (is_ball(item.flags))
        radii = radii.yyy;
    float radius = max(radii.x, max(radii.y, radii.z));
    Float3 center = pose.position;
    mat3 axes = is_ball(item.flags) ? mat3(1) : row_axes(read_FacingRecord(item.facing), pose.row);
    Convex solid = Convex(center, axes[0] * radii.x, axes[1] * radii.y, axes[2] * radii.z);
    Convex undone = convex_inverse(solid);
    ellipsoid_ball = vec4(pose.position, radius);
    ellipsoid_a = undone.a;
    ellipsoid_b = undone.b;
    ellipsoid_c = undone.c;
    ellipsoid_shape = item.shape;

    PrimitiveSetup setup = setup_of(pose);
    if (is_ball(item.flags)) {
        setup.bounds = ball_bounds(batch_proj(), Ball(center, radius));
    } else {
        setup.bounds = convex_bounds(batch_proj(), solid, item.shape);
        setup.band = convex_band(batch_proj(), solid, item.shape);
    }
    bool sized = all(greaterThan(radii, vec3(0))) && is_finite(radii.x + radii.y + radii.z);
    setup.bounds.shows = setup.bounds.shows && sized;
    if (ball_is_tiny(batch_proj(), radius, zoom))
        shrink_to_pixel(setup, center.xy * zoom + batch.center,
                        ball_area(batch_proj(), radius, zoom));
    return setup;
}
#endif

void ellipsoid_shade(vec2 pixel, inout Material material) {
    Float3 center = ellipsoid_ball.xyz;
    Ball ball = Ball(center, ellipsoid_ball.w);
    Convex undone = Convex(center, ellipsoid_a, ellipsoid_b, ellipsoid_c);
    if (is_ball(setup_flags))
        material_from_hit(material, ball_hit(batch_proj(), ball, pixel.x, pixel.y));
    else
        material_from_hit(material,
                          convex_hit(batch_proj(), undone, ellipsoid_shape, pixel.x, pixel.y));
    if (has(setup_flags, FLAG_LIQUID))
        material.color.a = uint(radius_code(batch_proj(), ball));
}
