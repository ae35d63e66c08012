#include "server/scene/colliders.h"

#include "base/dynamic_array.h"

// Such a shape has no anchor.
static bool shape_is_solid(int shape) {
    return shape == SHAPE_LINE || shape == SHAPE_ROD || shape == SHAPE_ARROW ||
           shape_has_axes(shape) || shape == SHAPE_LIQUID;
}

void views_init(View views[2], const Camera *camera, int width, int height, Margins margins,
                double scale) {
    Camera screen = camera_of_screen(plot_width(margins, width), plot_height(margins, height));
    screen.rect[2] /= scale;
    screen.rect[3] /= scale;
    view_init_within(&views[SPACE_WORLD], camera, width, height, margins);
    view_init_within(&views[SPACE_SCREEN], &screen, width, height, margins);
}

void animated_place(AnimatedObject *now, Object object, double time, const View views[2]) {
    const Style *style = &object.sprites->style;
    const double *middle = views[SPACE_SCREEN].origin;
    animated_init(now, object, time);
    for (int i = 0; i < 2 && style->space == SPACE_SCREEN; i++)
        now->position[i] += style->corner[i] * 2 * middle[i];
}

void animated_colliders(const AnimatedObject *now, const double right[3], const double up[3],
                        double pixel, size_t row, size_t count, Collider *colliders) {
    const bool mesh = sprites_show_mesh(now->sprites);
    const double unit = (now->size_px ? pixel : fabs(now->scale)) *
                        (mesh ? mesh_diameter(now->sprites->derived.mesh) : 1);
    const Style *style = &now->sprites->style;
    bool quad =
        now->texture || sprites_texts(now->sprites) || !(mesh || shape_is_solid(style->shape));
    bool has_axes = !quad && (mesh || shape_has_axes(style->shape));
    const double *anchor = quad ? style->anchor : (const double[]){0.5, 0.5};
    double diameters[RUN_ROWS][3];
    if (has_axes)
        animated_diameters(now, row, count, diameters);
    double positions[RUN_ROWS][3], sizes[RUN_ROWS][2], angles[RUN_ROWS], lives[RUN_ROWS];
    animated_positions(now, row, count, positions, NULL);
    animated_sizes(now, row, count, sizes);
    animated_angles(now, row, count, angles);
    animated_lives(now, row, count, lives);
    for (size_t i = 0; i < count; i++) {
        Collider *collider = &colliders[i];
        *collider = (Collider){.angle = isfinite(angles[i]) ? angles[i] : 0};
        animated_to_world(now, positions[i], collider->center);
        for (int j = 0; j < 2 && unit > 0 && sizes[i][0] > 0 && sizes[i][1] > 0; j++)
            collider->half[j] = sizes[i][j] * unit / 2;
        collider->radius = MAX(collider->half[0], collider->half[1]);
        if (has_axes && collider->radius > 0)
            collider->radius = MAX(diameters[i][2] * unit / 2, collider->radius);
        double across = (1 - 2 * anchor[0]) * collider->half[0],
               above = (2 * anchor[1] - 1) * collider->half[1];
        if (across != 0 || above != 0) {
            double c = cos(collider->angle), s = sin(collider->angle);
            add3(collider->center, right, across * c - above * s, collider->center);
            add3(collider->center, up, across * s + above * c, collider->center);
        }
        collider->live = lives[i] > 0 && is_finite3(collider->center) && isfinite(collider->radius);
    }
}
