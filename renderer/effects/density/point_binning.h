// The quick way to place sprites of which span_is_points() holds.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/frame/sprite_pose.h"

// Where one does not show, its pixel is (0, 0).
typedef struct Points {
    Ints shows, x, y;
} Points;

SIMD_INLINE Ints pose_shows(const Pose *pose, size_t first) {
    return (Bits)ints_load(pose->color + first) >> 24 != 0;
}

// As splat_make() would place SIMD_WIDTH rows from `first`, but without the border.
SIMD_INLINE Points points_of(Spreading spreading, const Pose *pose, size_t first) {
    Floats zoom = spreading_zoom(spreading, floats_load(pose->z + first));
    Floats x = floats_load(pose->x + first) * zoom + 0.5F * spreading.width;
    Floats y = floats_load(pose->y + first) * zoom + 0.5F * spreading.height;
    Ints shows = (zoom > 0) & (x >= 0) & (x < spreading.width) & (y >= 0) & (y < spreading.height);
    return (Points){shows, to_ints((Floats)((Ints)x & shows)), to_ints((Floats)((Ints)y & shows))};
}
