// Adds records to one band of a field. shaders/splat.frag is its GLSL port.
#include "renderer/effects/density/accumulate.h"
#include "renderer/effects/simd_math.h"

enum { PREFETCHED = 8 }; // records ahead

SIMD_INLINE void add_half(Plane plane, size_t at, SplatRecord splat, Doubles shares) {
    doubles_store(plane.weights + at, doubles_load(plane.weights + at) + shares * splat.weight);
    for (int i = 0; i < plane.moment_count; i++) {
        const double moment = splat.weight * moment_factor(&plane, i, splat.value);
        doubles_store(plane.moments[i] + at, doubles_load(plane.moments[i] + at) + shares * moment);
    }
}

// Each half of a vector takes the same columns, of two rows in turn.
SIMD_INLINE void add_splat(Plane plane, Band band, SplatRecord splat, bool glow, bool square) {
    const int top = MAX(splat.top, band.top), end = MIN(splat.bottom + 1, band.end);
    const float per_a = 1 / splat.a, per_b = 1 / splat.b;
    const float u_per_y = -splat.sine * per_a, v_per_y = splat.cosine * per_b;
    for (int left = splat.left; left <= splat.right; left += SIMD_DOUBLES) {
        Ints x = left + LANE_NUMBERS % SIMD_DOUBLES;
        Floats dx = to_floats(x) + 0.5F - splat.x;
        Floats u = dx * (splat.cosine * per_a), v = dx * (splat.sine * per_b);
        u = floats_choose(x <= (int)splat.right, u, floats_of(1e9F));
        Floats y = to_floats(top + LANE_NUMBERS / SIMD_DOUBLES) + 0.5F;
        size_t at = (size_t)top * plane.pitch + (size_t)left;
        for (int row = top; row < end; row += 2, y += 2, at += 2 * plane.pitch) {
            Floats dy = y - splat.y;
            Floats shares = splat_profile(glow, square, u + dy * u_per_y, v + dy * v_per_y,
                                          floats_of(splat.a), floats_of(splat.b));
            add_half(plane, at, splat, doubles_of_half(shares, 0));
            if (row + 1 < end)
                add_half(plane, at + plane.pitch, splat, doubles_of_half(shares, 1));
        }
    }
}

SIMD_INLINE void add_batch(const Field *field, const Batch *batch, size_t index, bool glow,
                           bool square) {
    const Band band = field_band(field, index);
    const Plane plane = *band.plane;
    const uint16_t *order = batch->order.items;
    const uint32_t end = batch->splat_ends[index];
    for (uint32_t i = index ? batch->splat_ends[index - 1] : 0; i < end; i++) {
        const SplatRecord *ahead = &batch->splats[order[MIN(i + PREFETCHED, end - 1)]];
        __builtin_prefetch(ahead);
        __builtin_prefetch(&ahead->bottom);
        if (drawing_cancelled(&field->plan->drawing))
            return;
        add_splat(plane, band, batch->splats[order[i]], glow, square);
    }
}

static void add_points(const Plane *plane, const Batch *batch, size_t index) {
    const uint32_t first = index ? batch->point_ends[index - 1] : 0, end = batch->point_ends[index];
    for (uint32_t i = first; i < end; i++)
        plane->weights[batch->places[i]] += batch->weights[i];
    for (int moment = 0; moment < plane->moment_count; moment++)
        for (uint32_t i = first; i < end; i++)
            plane->moments[moment][batch->places[i]] +=
                batch->weights[i] * moment_factor(plane, moment, batch->values[i]);
}

// Readies the pixels of a sparse field that a batch is about to add to.
static void touch_pixels(const Field *field, const Batch *batch, size_t index) {
    const Band band = field_band(field, index);
    const Plane plane = *band.plane;
    for (uint32_t i = index ? batch->point_ends[index - 1] : 0; i < batch->point_ends[index]; i++)
        plane_fill_gaps(&plane, batch->places[i], (size_t)batch->places[i] + 1, true);
    for (uint32_t i = index ? batch->splat_ends[index - 1] : 0; i < batch->splat_ends[index]; i++) {
        const SplatRecord *splat = &batch->splats[batch->order.items[i]];
        for (int row = MAX(splat->top, band.top); row < MIN(splat->bottom + 1, band.end); row++)
            plane_fill_gaps(&plane, (size_t)row * plane.pitch + splat->left,
                            (size_t)row * plane.pitch + splat->right + 1, true);
    }
}

void KERNEL(splat_band)(void *context, size_t index) {
    const Wave *wave = context;
    const Field *field = wave->field;
    // The coarse levels' bands are the longest tasks, so they start first.
    index = (size_t)field->band_count - 1 - index;
    for (const Batch *batch = wave->batches; batch < wave->batches + wave->count; batch++) {
        if (field->planes->touched)
            touch_pixels(field, batch, index);
        add_points(field->planes, batch, index);
        if (batch->spreading.glow)
            add_batch(field, batch, index, true, false);
        else if (batch->spreading.square)
            add_batch(field, batch, index, false, true);
        else
            add_batch(field, batch, index, false, false);
    }
}
