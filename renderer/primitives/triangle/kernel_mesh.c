// Places a mesh's triangles for each row of a run. Rows are culled first.
#include "renderer/model/mesh.h"
#include "renderer/primitives/ellipsoid/ball_formula.h"
#include "renderer/primitives/triangle/triangle_run.h"

// The rows whose triangles are in a run.
typedef struct Instances {
    Pose pose;
    Vectors axes[3], scales;
    alignas(64) float hidden_side[RUN_ROWS], tiny_area[RUN_ROWS];
    int32_t shown[RUN_ROWS];
} Instances;

// Gives each its scales, in the unit of the pose's sizes.
static void pose_instances(Instances *rows, const Span *block, size_t first, size_t count) {
    const Item *item = block->item;
    double sizes[RUN_ROWS][3];
    pose_place(&rows->pose, block, first, count);
    pose_color(&rows->pose, block, first, count);
    pose_orientations(rows->axes, block, first, count);
    animated_diameters(&item->now, block->first + first, count, sizes);
    for (size_t i = 0; i < count; i++) {
        rows->scales.x[i] = (float)(sizes[i][0] * item->size_scale);
        rows->scales.y[i] = (float)(sizes[i][1] * item->size_scale);
        rows->scales.z[i] = (float)(sizes[i][2] * item->size_scale);
    }
}

// A negative `transform.scale` mirrors it.
SIMD_INLINE Instance instance_of(const Item *item, Float3 center, Triangle axes, Float3 scales) {
    const Floats sense = floats_of(item->now.scale < 0 ? -1 : 1);
    return (Instance){
        center,
        {float3_scale(axes.a, sense), float3_scale(axes.b, sense), float3_scale(axes.c, sense)},
        scales};
}

// Whether the coarse depth hides all of a rectangle, whatever its size.
static bool box_is_hidden(const CoarseDepth *coarse, const int32_t box[4], int32_t key) {
    enum { MOST_STEPS = 8 };
    const int step = coarse->side;
    if (box[2] - box[0] > MOST_STEPS * step || box[3] - box[1] > MOST_STEPS * step)
        return false;
    for (int y = box[1]; y < box[3]; y += step)
        for (int x = box[0]; x < box[2]; x += step)
            if (key <= coarse->cells[(y >> coarse->shift) * coarse->columns + (x >> coarse->shift)])
                return false;
    return true;
}

// By their bounding balls. It brings the scales to view units.
static void cull_instances(Instances *rows, const Item *item, size_t count,
                           const CoarseDepth *coarse) {
    const Mesh *mesh = item->now.sprites->derived.mesh;
    const Projection proj = item_projection(item);
    const Floats winding = floats_of(item->blend == BLEND_OPAQUE ? (float)mesh->winding : 0);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        const Float3 center = pose_position(&rows->pose, i);
        const Floats zoom = proj.focal / clip_w(proj, center.z);
        Float3 scales = float3_load(&rows->scales, i);
        if (item->now.size_px)
            scales = float3_scale(scales, pixel_scale(proj, center) / zoom);
        float3_store(&rows->scales, i, scales);
        const Triangle axes = {float3_load(&rows->axes[0], i), float3_load(&rows->axes[1], i),
                               float3_load(&rows->axes[2], i)};
        const Floats radius = float3_greatest(scales) * mesh->radius;
        const Ints tiny = ball_is_tiny(proj, radius, zoom);
        const ScreenBounds bounds = ball_bounds(proj, (Ball){center, radius * 1.001F});
        const PixelBox box = bounds_pixels(proj, bounds);
        const Ints alpha = (Ints)((Bits)ints_load(rows->pose.color + i) >> 24);
        Ints shown = (box.shows | tiny) & (scales.x > 0) & (scales.y > 0) & (scales.z > 0) &
                     (alpha >= least_alpha(item->blend == BLEND_OPAQUE)) &
                     (LANE_NUMBERS < (int32_t)(count - i));
        const Ints keys = depth_keys(item, bounds.nearest);
        for (unsigned lanes = coarse ? mask_bits(shown & ~tiny) : 0; lanes; lanes &= lanes - 1) {
            const int k = __builtin_ctz(lanes);
            const int32_t edges[] = {box.left[k], box.top[k], box.right[k], box.bottom[k]};
            shown[k] = box_is_hidden(coarse, edges, keys[k]) ? 0 : -1;
        }
        ints_store(rows->shown + i, shown);
        floats_store(rows->tiny_area + i,
                     floats_choose(tiny, ball_area(proj, radius, zoom) + 1e-30F, ZEROS));
        floats_store(
            rows->hidden_side + i,
            instance_hidden_side(proj, instance_of(item, center, axes, scales), radius, winding));
    }
}

SIMD_INLINE Float3 vector_spread(const Vectors *vectors, size_t i) {
    return float3_spread((float[]){vectors->x[i], vectors->y[i], vectors->z[i]});
}

// Puts a row's triangles from `first` to `end` into the run at `at`. A tiny row has only its first,
// which collapses to its centre.
SIMD_INLINE void place_triangles(TriangleRun *run, size_t at, const Item *item,
                                 const Instances *rows, size_t i, size_t first, size_t end) {
    const Mesh *mesh = item->now.sprites->derived.mesh;
    const Pose *pose = &rows->pose;
    const Triangle axes = {vector_spread(&rows->axes[0], i), vector_spread(&rows->axes[1], i),
                           vector_spread(&rows->axes[2], i)};
    const Instance row = instance_of(
        item, float3_spread((float[]){pose->x[i], pose->y[i], pose->z[i]}), axes,
        rows->tiny_area[i] > 0 ? float3_of(ZEROS, ZEROS, ZEROS) : vector_spread(&rows->scales, i));
    for (size_t t = first; t < end; t += SIMD_WIDTH, at += SIMD_WIDTH) {
        for (size_t k = 0; k < TRIANGLE_WORDS; k += 3) {
            const float *own = mesh->corners + k * mesh->stride + t;
            corner_store(run->corners + k, at, instance_point(row, corner_load(own, mesh->stride)));
            if (mesh->smooth)
                corner_store(run->normals + k, at,
                             instance_normal(row, corner_load(own + TRIANGLE_WORDS * mesh->stride,
                                                              mesh->stride)));
        }
        floats_store(run->tiny_area + at, floats_of(rows->tiny_area[i]));
        floats_store(run->hidden_side + at, floats_of(rows->hidden_side[i]));
        ints_store(run->colors[0] + at, ints_of((int32_t)pose->color[i]));
        if (item->blend == BLEND_ADDITIVE)
            floats_store(run->emission + at, floats_of(pose->emission[i]));
    }
}

static void hide_triangles(TriangleRun *run, size_t at, size_t count) {
    for (size_t end = at + count; at < end; at += SIMD_WIDTH) {
        floats_store(run->corners[0] + at, floats_of(NAN));
        floats_store(run->tiny_area + at, ZEROS);
    }
}

size_t KERNEL(gather_mesh)(TriangleRun *run, const Span *span, size_t first, size_t count,
                           const CoarseDepth *coarse) {
    const Item *item = span->item;
    const size_t per_row = item->now.sprites->derived.mesh->triangle_count;
    const size_t start = span->first + first, row = start / per_row;
    const size_t row_count = (start + count - 1) / per_row + 1 - row;
    const Span block = span_of_row(span, row);
    Instances rows;
    pose_instances(&rows, &block, row - block.first, row_count);
    cull_instances(&rows, item, row_count, coarse);
    size_t at = 0;
    for (size_t i = 0, from = start % per_row; i < row_count; i++, from = 0) {
        size_t length = MIN(per_row - from, count);
        count -= length;
        const size_t shown = !rows.shown[i] ? 0 : rows.tiny_area[i] > 0 ? !from : length;
        if (coarse) // which closes the run up
            length = shown;
        if (shown)
            place_triangles(run, at, item, &rows, i, from, from + shown);
        hide_triangles(run, at + shown, length - shown);
        at += length;
    }
    hide_triangles(run, at, 1);
    return at;
}
