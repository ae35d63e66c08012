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

// width and height, and then as pose_color().
void pose_size_and_color(Pose *pose, const Span *span, size_t row, size_t count);
// color and emission.
void pose_color(Pose *pose, const Span *span, size_t row, size_t count);
// cosine, sine, frame and mirror.
void pose_rotation_and_frame(Pose *pose, const Span *span, size_t row, size_t count);
// For a tilted item. It stretches the heights, and zeroes those of rows that point nowhere.
void pose_billboard_axes(Pose *pose, Facing *facing, const Span *span, size_t row, size_t count);
// `direction` times `length`, in view units.
void pose_directions(Vectors *ways, const Span *span, size_t row, size_t count);
// The rows' own X, Y and Z, of unit length.
void pose_orientations(Vectors axes[3], const Span *span, size_t row, size_t count);

// These are inline so that each set of kernels has them in its own instructions.

// From the span's pivot to view space.
static inline void pose_project(float *restrict xs, float *restrict ys, float *restrict zs,
                                const Span *span, size_t count) {
    float m[3][3], offset[3];
    memcpy(m, span->item->matrix, sizeof m);
    memcpy(offset, span->offset, sizeof offset);
    for (size_t i = 0; i < count; i++) {
        float x = xs[i], y = ys[i], z = zs[i];
        xs[i] = m[0][0] * x + m[0][1] * y + m[0][2] * z + offset[0];
        ys[i] = m[1][0] * x + m[1][1] * y + m[1][2] * z + offset[1];
        zs[i] = m[2][0] * x + m[2][1] * y + m[2][2] * z + offset[2];
    }
}

// From object space to view space.
static inline void pose_points(float *restrict xs, float *restrict ys, float *restrict zs,
                               const Span *span, const UnalignedDouble *restrict points,
                               size_t count) {
    double x = span->pivot[0], y = span->pivot[1], z = span->pivot[2];
    for (size_t i = 0; i < count; i++) {
        xs[i] = (float)(points[3 * i] - x);
        ys[i] = (float)(points[3 * i + 1] - y);
        zs[i] = (float)(points[3 * i + 2] - z);
    }
    pose_project(xs, ys, zs, span, count);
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
        float x = (float)span->pivot[0], y = (float)span->pivot[1], z = (float)span->pivot[2];
        for (size_t i = 0; i < count; i++) {
            pose->x[i] = rows[3 * i] - x;
            pose->y[i] = rows[3 * i + 1] - y;
            pose->z[i] = rows[3 * i + 2] - z;
        }
        pose_project(pose->x, pose->y, pose->z, span, count);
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
