// The part of sprite_pose.h that says which way rows point.
#include "renderer/frame/sprite_pose.h"
#include "renderer/model/row_formula.h"

static void set_vector(Vectors *vectors, size_t i, const double vector[3], double factor) {
    vectors->x[i] = (float)(vector[0] * factor);
    vectors->y[i] = (float)(vector[1] * factor);
    vectors->z[i] = (float)(vector[2] * factor);
}

static void turn_to_view(const Item *item, const double own[3], double seen[3]) {
    for (int i = 0; i < 3; i++)
        seen[i] = dot3(item->turn[i], own);
}

void pose_directions(Vectors *ways, const Span *span, size_t row, size_t count) {
    const Item *item = span->item;
    const double factor = item->now.sprites->style.length * item->now.scale / item->view->unit;
    double directions[RUN_ROWS][3], seen[3];
    animated_directions(&item->now, span->first + row, count, directions);
    for (size_t i = 0; i < count; i++) {
        turn_to_view(item, directions[i], seen);
        set_vector(ways, i, seen, factor);
    }
}

void pose_orientations(Vectors axes[3], const Span *span, size_t row, size_t count) {
    double quaternions[RUN_ROWS][4], own[3][3], seen[3];
    animated_orientations(&span->item->now, span->first + row, count, quaternions);
    for (size_t i = 0; i < count; i++) {
        quaternion_axes(quaternions[i], own);
        for (int axis = 0; axis < 3; axis++) {
            turn_to_view(span->item, own[axis], seen);
            set_vector(&axes[axis], i, seen, 1);
        }
    }
}

// As view_quad_axes() does for one axis.
static void face_directions(Pose *pose, Facing *facing, const Span *span, size_t row,
                            size_t count) {
    const Item *item = span->item;
    const Style *style = &item->now.sprites->style;
    const double upright = item->view->flip_y ? -1 : 1;
    const double sense = style->length * item->now.scale < 0 ? -1 : 1;
    double directions[RUN_ROWS][3], up[3];
    animated_directions(&item->now, span->first + row, count, directions);
    for (size_t i = 0; i < count; i++) {
        turn_to_view(item, directions[i], up);
        double length = normalize3(up) * fabs(style->length);
        BillboardRight right = billboard_right(up[0], up[1], sense * upright);
        set_vector(&facing->right, i, (double[]){right.x, right.y, 0}, 1);
        set_vector(&facing->up, i, up, sense * upright);
        bool points = length > 0 && isfinite(length);
        pose->height[i] =
            points ? pose->height[i] + (float)(style->stretch * length * item->size_scale) : 0;
    }
}

void pose_billboard_axes(Pose *pose, Facing *facing, const Span *span, size_t row, size_t count) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    if (sprites->style.billboard == BILLBOARD_DIRECTION) {
        face_directions(pose, facing, span, row, count);
        return;
    }
    if (sprites->style.billboard == BILLBOARD_NONE && sprites->widths[COLUMN_ORIENTATION]) {
        Vectors axes[3];
        pose_orientations(axes, span, row, count);
        facing->right = axes[0];
        for (size_t i = 0; i < count; i++)
            set_vector(&facing->up, i, (double[]){axes[1].x[i], axes[1].y[i], axes[1].z[i]},
                       item->view->flip_y ? -1 : 1);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        set_vector(&facing->right, i, (double[]){item->right[0], item->right[1], item->right[2]},
                   1);
        set_vector(&facing->up, i, (double[]){item->up[0], item->up[1], item->up[2]}, 1);
    }
}
