// An ellipsoid, by the formulas that kernel_ellipsoid.c uses. A ball has FLAG_ROUND.
#include "renderer/primitives/ellipsoid/ellipsoid_formula.h"

PASSED vec4 ellipsoid_ball;                       // its centre and greatest radius
PASSED vec3 ellipsoid_a, ellipsoid_b, ellipsoid_c; // of its inverse

bool is_ball(uint flags) {
    return !TURNS || has(flags, FLAG_ROUND);
}

#ifdef MARKS
Mark ellipsoid_mark(Pose pose) {
    float zoom = pixels_per_unit(pose.position.z);
    vec3 radii = pose.size * (has(item.flags, FLAG_SIZE_PX) ? 0.5 / zoom : 0.5);
    if (is_ball(item.flags))
        radii = radii.yyy;
    float radius = max(radii.x, max(radii.y, radii.z));
    Triple center = pose.position;
    mat3 axes = is_ball(item.flags) ? mat3(1) : row_axes(read_facing(), pose.row);
    Ellipsoid solid = Ellipsoid(center, axes[0] * radii.x, axes[1] * radii.y, axes[2] * radii.z);
    Ellipsoid undone = ellipsoid_inverse(solid);
    ellipsoid_ball = vec4(pose.position, radius);
    ellipsoid_a = undone.a;
    ellipsoid_b = undone.b;
    ellipsoid_c = undone.c;

    Mark mark = mark_of(pose);
    mark.outline = ellipsoid_outline(batch_lens(), solid, radius);
    if (!is_ball(item.flags))
        mark.band = ellipsoid_band(batch_lens(), solid);
    bool sized = all(greaterThan(radii, vec3(0))) && is_finite(radii.x + radii.y + radii.z);
    mark.outline.shows = mark.outline.shows && sized;
    if (ball_is_tiny(batch_lens(), radius, zoom))
        shrink_to_pixel(mark, center.xy * zoom + batch.center, ball_area(batch_lens(), radius, zoom));
    return mark;
}
#endif

void ellipsoid_paint(vec2 pixel, inout Paint paint) {
    Triple center = ellipsoid_ball.xyz;
    Ball ball = Ball(center, ellipsoid_ball.w);
    Ellipsoid undone = Ellipsoid(center, ellipsoid_a, ellipsoid_b, ellipsoid_c);
    if (is_ball(mark_flags))
        paint_contact(paint, ball_contact(batch_lens(), ball, pixel.x, pixel.y));
    else
        paint_contact(paint, ellipsoid_contact(batch_lens(), undone, pixel.x, pixel.y));
}
