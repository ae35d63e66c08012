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
    sprites_read(item->now.sprites, COLUMN_DIRECTION, span->first + row, count,
                 (double *)directions);
    for (size_t i = 0; i < count; i++) {
        turn_to_view(item, directions[i], seen);
        seen[1] *= item->view->stretch;
        set_vector(ways, i, seen, factor);
    }
}

// Scaled so that floats hold them and their squares. One that is 0 or not finite turns nothing.
static void read_quaternions(float parts[4][RUN_ROWS], const Span *span, size_t row, size_t count) {
    double rows[RUN_ROWS][4];
    sprites_read(span->item->now.sprites, COLUMN_ORIENTATION, span->first + row, count,
                 (double *)rows);
    for (size_t i = 0; i < count; i++) {
        const double *q = rows[i], shrink = 1 / (fabs(q[0]) + fabs(q[1]) + fabs(q[2]) + fabs(q[3]));
        const bool turns = shrink > 0 && shrink < INFINITY;
        for (int j = 0; j < 4; j++)
            parts[j][i] = turns ? (float)(q[j] * shrink) : (float)(j == 3);
    }
}

// As quaternion_axes(), but in floats and with no root, so that the loop is vectorised.
void pose_orientations(Vectors axes[3], const Span *span, size_t row, size_t count) {
    float parts[4][RUN_ROWS], turn[3][3];
    read_quaternions(parts, span, row, count);
    for (int i = 0; i < 9; i++)
        turn[i / 3][i % 3] = (float)span->item->turn[i / 3][i % 3];
    for (size_t i = 0; i < count; i++) {
        const float x = parts[0][i], y = parts[1][i], z = parts[2][i], w = parts[3][i];
        const float two = 2 / (x * x + y * y + z * z + w * w);
        const float own[3][3] = {
            {1 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)},
            {two * (x * y - w * z), 1 - two * (x * x + z * z), two * (y * z + w * x)},
            {two * (x * z + w * y), two * (y * z - w * x), 1 - two * (x * x + y * y)}};
        for (int axis = 0; axis < 3; axis++) {
            const float *a = own[axis];
            axes[axis].x[i] = turn[0][0] * a[0] + turn[0][1] * a[1] + turn[0][2] * a[2];
            axes[axis].y[i] = turn[1][0] * a[0] + turn[1][1] * a[1] + turn[1][2] * a[2];
            axes[axis].z[i] = turn[2][0] * a[0] + turn[2][1] * a[1] + turn[2][2] * a[2];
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
    sprites_read(item->now.sprites, COLUMN_DIRECTION, span->first + row, count,
                 (double *)directions);
    for (size_t i = 0; i < count; i++) {
        turn_to_view(item, directions[i], up);
        double length = normalize3(up) * fabs(style->length);
        if (item->view->stretch != 1) {
            up[1] *= item->view->stretch;
            normalize3(up);
        }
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
