// Adds a field's sprites up in main memory.
//
// Points of one weight are only counted, which any thread can do in any order. The rest are taken
// in waves: spans become records sorted by band, then each band adds its own in the rows' order.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/effects/effects.h"
#include "renderer/frame/sprite_pose.h"

// Each thread counts in bytes, which stay in its cache, and carries what overflows to `carries`.
typedef struct Counts {
    const Field *field;
    const Span **spans;
    size_t span_count;
    atomic_size_t next, shown;
    size_t slots; // a pixel each, then RUN_ROWS for points out of view
    size_t copies;
    uint8_t *bytes;
    _Atomic uint32_t *carries;
} Counts;

// A sprite that covers several pixels.
typedef struct SplatRecord {
    double weight, value; // the weight is divided by the profile's sum
    float x, y, a, b;
    float cosine, sine;
    uint16_t left, top, right, bottom; // within its plane
} SplatRecord;

// One span's records. Each list of ends says where every band's part ends.
typedef struct Batch {
    Spreading spreading;
    SplatRecord *splats;
    DYN_ARRAY(uint16_t) order; // of the splats
    uint32_t *splat_ends, *point_ends;
    uint32_t *places; // of the points, in level 0
    double *weights, *values;
} Batch;

// What one thread knows of a span's rows, before it has sorted them.
typedef struct Unsorted {
    double weights[BLOCK_ROWS], values[BLOCK_ROWS];
    uint32_t places[BLOCK_ROWS], bands[BLOCK_ROWS]; // a row that is no point has a band past all
    uint16_t first_bands[BLOCK_ROWS], last_bands[BLOCK_ROWS]; // of the splats
} Unsorted;

typedef struct Wave {
    const Field *field;
    const Span **spans;
    Batch *batches;
    Unsorted *unsorted; // by thread
    size_t count;
    atomic_size_t shown;
    atomic_bool failed;
} Wave;

// Sets all the field's sums. False when memory runs out, or the drawing is cancelled.
bool field_add_up(Field *field, ThreadPool *pool);

// Of Counts: fills one copy; and sets one band of level 0 from them all.
Task KERNEL_VERSIONS(count_points), KERNEL_VERSIONS(count_merge);
// Of a Wave: fills one batch; and adds to one band.
Task KERNEL_VERSIONS(splat_batch), KERNEL_VERSIONS(splat_band);

// The plane that a band is of, and its rows there.
typedef struct Band {
    const Plane *plane;
    int top, end;
} Band;

static inline Band field_band(const Field *field, size_t band) {
    const Plane *plane = field->planes;
    while ((int)band >= plane->first_band + plane_bands(plane))
        plane++;
    int top = ((int)band - plane->first_band) * FIELD_BAND;
    return (Band){plane, top, MIN(top + FIELD_BAND, plane->height)};
}

// Where one does not show, its pixel is (0, 0).
typedef struct Points {
    Ints shows, x, y;
} Points;

SIMD_INLINE Ints pose_shows(const Pose *pose, size_t first) {
    return (Bits)ints_load(pose->color + first) >> 24 != 0;
}

// The quick way to place sprites of which span_is_points() holds: as splat_make() would place
// SIMD_WIDTH rows from `first`, but without the border.
SIMD_INLINE Points points_of(Spreading spreading, const Pose *pose, size_t first) {
    Floats zoom = spreading_zoom(spreading, floats_load(pose->z + first));
    Floats x = floats_load(pose->x + first) * zoom + 0.5F * spreading.width;
    Floats y = floats_load(pose->y + first) * zoom + 0.5F * spreading.height;
    Ints shows = (zoom > 0) & (x >= 0) & (x < spreading.width) & (y >= 0) & (y < spreading.height);
    return (Points){shows, to_ints((Floats)((Ints)x & shows)), to_ints((Floats)((Ints)y & shows))};
}
