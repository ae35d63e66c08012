// Adds records to one band of a field. shaders/splat.frag is its twin.
#include "renderer/effects/density/sums.h"
#include "renderer/effects/wide.h"

enum { PREFETCHED = 8 }; // records ahead

LANES_INLINE void add_shares(double *sums, Floats shares, double factor, bool both_halves) {
    doubles_store(sums, doubles_load(sums) + doubles_of_half(shares, 0) * factor);
    if (!both_halves)
        return;
    sums += DOUBLE_LANES;
    doubles_store(sums, doubles_load(sums) + doubles_of_half(shares, 1) * factor);
}

LANES_INLINE void add_splat(Plane plane, Band band, SplatRecord splat, bool glow, bool square) {
    const int top = MAX(splat.top, band.top), end = MIN(splat.bottom + 1, band.end);
    const float per_a = 1 / splat.a, per_b = 1 / splat.b;
    const float u_per_y = -splat.sine * per_a, v_per_y = splat.cosine * per_b;
    const double moment = splat.weight * splat.value;
    for (int x = splat.left; x <= splat.right; x += LANES) {
        Floats dx = to_floats(x + LANE_NUMBERS) + 0.5F - splat.x;
        Floats u = dx * (splat.cosine * per_a), v = dx * (splat.sine * per_b);
        Ints inside = x + LANE_NUMBERS <= (int)splat.right;
        bool both_halves = x + DOUBLE_LANES <= splat.right;
        size_t at = (size_t)top * plane.pitch + (size_t)x;
        Floats y = floats_of((float)top + 0.5F);
        for (int row = top; row < end; row++, y += 1, at += plane.pitch) {
            Floats dy = y - splat.y;
            Floats shares = splat_profile(glow, square, u + dy * u_per_y, v + dy * v_per_y,
                                          floats_of(splat.a), floats_of(splat.b));
            shares = (Floats)((Ints)shares & inside);
            add_shares(plane.weights + at, shares, splat.weight, both_halves);
            if (plane.moments)
                add_shares(plane.moments + at, shares, moment, both_halves);
        }
    }
}

LANES_INLINE void add_batch(const Field *field, const Batch *batch, size_t index, bool glow,
                            bool square) {
    const Band band = field_band(field, index);
    const Plane plane = *band.plane;
    const uint16_t *order = batch->order.items;
    for (uint32_t i = index ? batch->ends[index - 1] : 0, end = batch->ends[index]; i < end; i++) {
        const SplatRecord *splat = &batch->records[order[i]];
        const SplatRecord *ahead = &batch->records[order[MIN(i + PREFETCHED, end - 1)]];
        __builtin_prefetch(ahead);
        __builtin_prefetch(&ahead->bottom);
        if (splat->a > 0) {
            if (drawing_cancelled(field->drawing))
                return;
            add_splat(plane, band, *splat, glow, square);
            continue;
        }
        size_t at = splat->top * plane.pitch + splat->left;
        plane.weights[at] += splat->weight;
        if (plane.moments)
            plane.moments[at] += splat->weight * splat->value;
    }
}

void KERNEL(splat_band)(void *context, size_t index) {
    const Wave *wave = context;
    const Field *field = wave->field;
    // The coarse levels' bands are the longest tasks, so they start first.
    index = (size_t)field->band_count - 1 - index;
    for (const Batch *batch = wave->batches; batch < wave->batches + wave->count; batch++)
        if (field->spreading.glow)
            add_batch(field, batch, index, true, false);
        else if (field->spreading.square)
            add_batch(field, batch, index, false, true);
        else
            add_batch(field, batch, index, false, false);
}
