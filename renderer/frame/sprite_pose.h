// A run of rows, as the view sees them. shaders/sprite_pose.glsl is its GLSL port.
#pragma once

#include "renderer/frame/plan.h"

#include <stdalign.h>

typedef struct Pose {
    alignas(64) float x[RUN_ROWS], y[RUN_ROWS], z[RUN_ROWS]; // in view space
    float width[RUN_ROWS], height[RUN_ROWS];                 // in pixels, or else in view units
    uint32_t color[RUN_ROWS]; // wholly transparent if it has expired, is clipped or fails `where`
    float emission[RUN_ROWS]; // of additive rows only: their alpha, unrounded
    float cosine[RUN_ROWS], sine[RUN_ROWS];
    int frame[RUN_ROWS];       // these two are of textures and texts only
    float mirror[2][RUN_ROWS]; // 1 or -1, for x and y
} Pose;

// Vectors in view space, by coordinate.
typedef struct Vectors {
    alignas(64) float x[RUN_ROWS], y[RUN_ROWS], z[RUN_ROWS];
} Vectors;

// The directions of an unrotated quad's right and top, of unit length.
typedef struct Facing {
    Vectors right, up;
} Facing;

// `row` counts from the start of the span, which is of rows. Each of these fills some arrays.

// width and height, if item_has_row_sizes(). This `row` counts from the start of the object.
void pose_row_sizes(Pose *pose, const Item *item, size_t row, size_t count);
// color and emission.
void pose_color(Pose *pose, const Span *span, size_t row, size_t count);
// cosine, sine, frame and mirror.
void pose_rotation_and_frame(Pose *pose, const Span *span, size_t row, size_t count);
// For a tilted item. It stretches the heights, and zeroes those of rows that point nowhere.
void pose_billboard_axes(Pose *pose, Facing *facing, const Span *span, size_t row, size_t count);
// `direction` times `length`, in view space.
void pose_directions(Vectors *ways, const Span *span, size_t row, size_t count);
// The rows' own X, Y and Z, of unit length.
void pose_orientations(Vectors axes[3], const Span *span, size_t row, size_t count);

// These are inline so that each set of kernels has them in its own instructions.

static inline bool item_has_row_sizes(const Item *item) {
    return item->now.sprites->widths[COLUMN_SIZE] || item->now.sprites->derived.text_layout;
}

// width and height, and then as pose_color().
static inline void pose_size_and_color(Pose *pose, const Span *span, size_t row, size_t count) {
    const Item *item = span->item;
    const float width = (float)(item->now.size[0] * item->size_scale),
                height = (float)(item->now.size[1] * item->size_scale);
    if (item_has_row_sizes(item))
        pose_row_sizes(pose, item, span->first + row, count);
    else
        for (size_t i = 0; i < count; i++) {
            pose->width[i] = width;
            pose->height[i] = height;
        }
    pose_color(pose, span, row, count);
}

// From the span's pivot to view space. It is a copy, which stores to a pose cannot alias.
typedef struct SpanMatrix {
    float m[3][3], offset[3];
} SpanMatrix;

static inline SpanMatrix span_matrix(const Span *span) {
    SpanMatrix to_view;
    memcpy(to_view.m, span->item->matrix, sizeof to_view.m);
    memcpy(to_view.offset, span->offset, sizeof to_view.offset);
    return to_view;
}

static inline float view_coordinate(const SpanMatrix *to_view, int axis, float x, float y,
                                    float z) {
    const float *row = to_view->m[axis];
    return row[0] * x + row[1] * y + row[2] * z + to_view->offset[axis];
}

// From object space to view space.
static inline void pose_points(float *restrict xs, float *restrict ys, float *restrict zs,
                               const Span *span, const UnalignedDouble *restrict points,
                               size_t count) {
    const SpanMatrix to_view = span_matrix(span);
    const double pivot[3] = {span->pivot[0], span->pivot[1], span->pivot[2]};
    for (size_t i = 0; i < count; i++) {
        float x = (float)(points[3 * i] - pivot[0]), y = (float)(points[3 * i + 1] - pivot[1]),
              z = (float)(points[3 * i + 2] - pivot[2]);
        xs[i] = view_coordinate(&to_view, 0, x, y, z);
        ys[i] = view_coordinate(&to_view, 1, x, y, z);
        zs[i] = view_coordinate(&to_view, 2, x, y, z);
    }
}

// Whether its rows are where they are stored, even if those of other blocks have tweens.
static inline bool span_is_still(const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    return span->item->still ||
           (!block_targets(sprites, TWEEN_ROW_POSITION, span->first / BLOCK_ROWS) &&
            !sprites_drift(sprites));
}

// x, y and z.
static inline void pose_place(Pose *restrict pose, const Span *span, size_t row, size_t count) {
    const AnimatedObject *now = &span->item->now;
    const Chunk *chunk = sprites_chunk(now->sprites, COLUMN_POSITION, span->first);
    if (!chunk || !span_is_still(span)) {
        double moved[RUN_ROWS][3];
        animated_positions(now, span->first + row, count, moved, NULL);
        pose_points(pose->x, pose->y, pose->z, span, (const UnalignedDouble *)moved, count);
    } else if (chunk->type != CHUNK_F4) {
        pose_points(pose->x, pose->y, pose->z, span, (const UnalignedDouble *)chunk->data + 3 * row,
                    count);
    } else {
        const UnalignedFloat *restrict rows = (const UnalignedFloat *)chunk->data + 3 * row;
        const SpanMatrix to_view = span_matrix(span);
        const float pivot[3] = {(float)span->pivot[0], (float)span->pivot[1],
                                (float)span->pivot[2]};
        for (size_t i = 0; i < count; i++) {
            float x = rows[3 * i] - pivot[0], y = rows[3 * i + 1] - pivot[1],
                  z = rows[3 * i + 2] - pivot[2];
            pose->x[i] = view_coordinate(&to_view, 0, x, y, z);
            pose->y[i] = view_coordinate(&to_view, 1, x, y, z);
            pose->z[i] = view_coordinate(&to_view, 2, x, y, z);
        }
    }
}

// For a span whose elements are not rows: the same place for the block that holds a row.
static inline Span span_of_row(const Span *span, size_t row) {
    Span block = *span;
    block.first = row / BLOCK_ROWS * BLOCK_ROWS;
    block.rows = (uint32_t)block_rows(span->item->now.sprites->count, row / BLOCK_ROWS);
    return block;
}

// Whether any of its sprites may be rotated.
bool item_rotates(const Item *item);
// False if no row can have expired, be clipped or fail `where`.
bool item_hides_rows(const Item *item);
