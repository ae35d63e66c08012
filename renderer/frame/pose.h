// A run of sprites, as the view sees them. shaders/pose.glsl is this file's twin.
#pragma once

#include "renderer/frame/plan.h"

#include <stdalign.h>

typedef struct Pose {
    alignas(32) float x[RUN_ROWS], y[RUN_ROWS], z[RUN_ROWS]; // in view space
    float width[RUN_ROWS], height[RUN_ROWS];                 // in pixels, or else in view units
    uint32_t color[RUN_ROWS]; // wholly transparent once it has expired
    float angle[RUN_ROWS];
    int frame[RUN_ROWS];
} Pose;

// `row` counts from the start of the span. Each of these fills some of the arrays.

// width, height and color.
void pose_dress(Pose *pose, const Span *span, size_t row, size_t count);
// angle and frame.
void pose_turn(Pose *pose, const Span *span, size_t row, size_t count);

// x, y and z. It is inline so that each set of kernels has it in its own instructions.
static inline void pose_place(Pose *restrict pose, const Span *span, size_t row, size_t count) {
    const Instant *now = &span->item->now;
    const Chunk *chunk = sprites_chunk(now->sprites, COLUMN_POSITION, span->first);
    bool still = chunk && !sprites_drift(now->sprites) && !sprites_tween(now->sprites, TWEEN_ROWS);
    if (still && chunk->type == CHUNK_F4) {
        const LooseFloat *restrict rows = (const LooseFloat *)chunk->data + 3 * row;
        float x = (float)span->pivot[0], y = (float)span->pivot[1], z = (float)span->pivot[2];
        for (size_t i = 0; i < count; i++) {
            pose->x[i] = rows[3 * i] - x;
            pose->y[i] = rows[3 * i + 1] - y;
            pose->z[i] = rows[3 * i + 2] - z;
        }
    } else {
        double moved[RUN_ROWS][3], x = span->pivot[0], y = span->pivot[1], z = span->pivot[2];
        if (!still)
            instant_positions(now, span->first + row, count, moved, NULL);
        const LooseDouble *restrict rows =
            still ? (const LooseDouble *)chunk->data + 3 * row : (const LooseDouble *)moved;
        for (size_t i = 0; i < count; i++) {
            pose->x[i] = (float)(rows[3 * i] - x);
            pose->y[i] = (float)(rows[3 * i + 1] - y);
            pose->z[i] = (float)(rows[3 * i + 2] - z);
        }
    }
    float m[3][3], offset[3];
    memcpy(m, span->item->matrix, sizeof m);
    memcpy(offset, span->offset, sizeof offset);
    for (size_t i = 0; i < count; i++) {
        float x = pose->x[i], y = pose->y[i], z = pose->z[i];
        pose->x[i] = m[0][0] * x + m[0][1] * y + m[0][2] * z + offset[0];
        pose->y[i] = m[1][0] * x + m[1][1] * y + m[1][2] * z + offset[1];
        pose->z[i] = m[2][0] * x + m[2][1] * y + m[2][2] * z + offset[2];
    }
}

static inline void pose_whole(Pose *pose, const Span *span, size_t row, size_t count) {
    pose_place(pose, span, row, count);
    pose_dress(pose, span, row, count);
    pose_turn(pose, span, row, count);
}

// Whether any of its sprites may be rotated.
bool item_rotates(const Item *item);
