#include "server/scene/bodies.h"

#include "base/vector.h"

// Such a shape has no anchor.
static bool shape_is_solid(int shape) {
    return shape == SHAPE_LINE || shape == SHAPE_ROD || shape == SHAPE_ARROW ||
           shape == SHAPE_ELLIPSOID;
}

void instant_bodies(const Instant *now, const double right[3], const double up[3], size_t row,
                    size_t count, Body *bodies) {
    const Style *style = &now->sprites->style;
    bool quad = now->texture || sprites_texts(now->sprites) || !shape_is_solid(style->shape);
    bool ellipsoid = !quad && style->shape == SHAPE_ELLIPSOID;
    const double *anchor = quad ? style->anchor : (const double[]){0.5, 0.5};
    double diameters[RUN_ROWS][3];
    if (ellipsoid)
        instant_diameters(now, row, count, diameters);
    double positions[RUN_ROWS][3], sizes[RUN_ROWS][2], angles[RUN_ROWS], lives[RUN_ROWS];
    instant_positions(now, row, count, positions, NULL);
    instant_sizes(now, row, count, sizes);
    instant_angles(now, row, count, angles);
    instant_lives(now, row, count, lives);
    for (size_t i = 0; i < count; i++) {
        Body *body = &bodies[i];
        *body = (Body){.angle = isfinite(angles[i]) ? angles[i] : 0};
        instant_to_world(now, positions[i], body->center);
        for (int j = 0; j < 2 && !now->size_px && sizes[i][0] > 0 && sizes[i][1] > 0; j++)
            body->half[j] = sizes[i][j] * fabs(now->scale) / 2;
        body->radius = MAX(body->half[0], body->half[1]);
        if (ellipsoid && body->radius > 0)
            body->radius = MAX(diameters[i][2] * fabs(now->scale) / 2, body->radius);
        double across = (1 - 2 * anchor[0]) * body->half[0],
               above = (2 * anchor[1] - 1) * body->half[1];
        if (across != 0 || above != 0) {
            double c = cos(body->angle), s = sin(body->angle);
            add3(body->center, right, across * c - above * s, body->center);
            add3(body->center, up, across * s + above * c, body->center);
        }
        body->live = lives[i] > 0 && is_finite3(body->center) && isfinite(body->radius);
    }
}
