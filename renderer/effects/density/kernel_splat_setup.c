// A span's sprites to records, sorted by band. shaders/splat.vert is its GLSL port.
#include "renderer/effects/density/accumulate.h"

// One span on its way.
typedef struct Sorter {
    Pose pose; // of the run at `row`
    size_t row, splat_count;
    const Field *field;
    Batch *batch;
    Unsorted *unsorted;
} Sorter;

// Rows that are left out get a clear colour.
static void read_run(Sorter *sorter, const Span *span, size_t count, bool points) {
    const AnimatedObject *now = &span->item->now;
    const size_t row = sorter->row;
    Pose *restrict pose = &sorter->pose;
    double *weights = sorter->unsorted->weights + row, *values = sorter->unsorted->values + row;
    pose_place(pose, span, row, count);
    (points ? pose_color : pose_size_and_color)(pose, span, row, count);
    if (!points && item_rotates(span->item))
        pose_rotation_and_frame(pose, span, row, count);
    animated_weights(now, span->first + row, count, weights);
    if (sorter->field->mean)
        animated_values(now, span->first + row, count, values);
    else if (sorter->field->categorical)
        for (size_t i = 0; i < count; i++)
            values[i] = (int32_t)(pose->color[i] & ~COLOR_ALPHA);
    else
        memset(values, 0, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        bool counts = (weights[i] != 0) & (fabs(weights[i] * values[i]) < INFINITY);
        pose->color[i] = counts ? pose->color[i] : 0;
    }
    memset(pose->color + count, 0, (RUN_ROWS - count) * sizeof *pose->color);
}

// `x` and `y` count from level 0's border.
SIMD_INLINE void note_points(const Sorter *sorter, size_t first, Ints shows, Ints x, Ints y) {
    const Field *field = sorter->field;
    Ints band = choose(shows, (Ints)((Bits)y / FIELD_BAND), ints_of(field->band_count));
    ints_store(sorter->unsorted->bands + sorter->row + first, band);
    ints_store(sorter->unsorted->places + sorter->row + first,
               (Ints)((Bits)y * (uint32_t)field->planes->pitch + (Bits)x));
}

// What each profile adds up to.
SIMD_INLINE Floats totals_of(Spreading spreading, Splat splat) {
    Floats total = splat_integral(spreading, splat);
    Ints rough = splat.rough & splat.shows;
    if (!mask_bits(rough))
        return total;
    Floats across = splat.right - splat.left, down = splat.bottom - splat.top;
    int columns = 1, rows = 1;
    while (mask_bits(rough & (across >= (float)columns)))
        columns++;
    while (mask_bits(rough & (down >= (float)rows)))
        rows++;
    return floats_choose(rough, splat_sum(spreading, splat, columns, rows), total);
}

// Takes SIMD_WIDTH rows of the run, from `first`.
SIMD_INLINE void note_splats(Sorter *sorter, size_t first) {
    const Field *field = sorter->field;
    const Pose *pose = &sorter->pose;
    Unsorted *unsorted = sorter->unsorted;
    Splat splat = splat_make(sorter->batch->spreading, floats_load(pose->x + first),
                             floats_load(pose->y + first), floats_load(pose->z + first),
                             floats_load(pose->width + first), floats_load(pose->height + first),
                             floats_load(pose->cosine + first), floats_load(pose->sine + first));
    splat.shows &= pose_shows(pose, first);
    Ints level = to_ints(splat.level);
    Ints left = to_ints(floats_max(splat.left, floats_of(0)));
    Ints top = to_ints(floats_max(splat.top, floats_of(0)));
    Ints right =
        to_ints(floats_min(splat.right, to_floats((ints_of(field->width - 1) >> level) + 2)));
    Ints bottom =
        to_ints(floats_min(splat.bottom, to_floats((ints_of(field->height - 1) >> level) + 2)));
    splat.shows &= (left <= right) & (top <= bottom);
    note_points(sorter, first, splat.shows & splat.point, left, top);
    unsigned lanes = mask_bits(splat.shows & ~splat.point);
    if (!lanes)
        return;
    Floats share = 1 / totals_of(sorter->batch->spreading, splat);
    size_t count = sorter->splat_count;
    for (; lanes; lanes &= lanes - 1, count++) {
        int i = __builtin_ctz(lanes), band = field->planes[level[i]].first_band;
        size_t row = sorter->row + first + (size_t)i;
        __builtin_prefetch(sorter->batch->splats + count + 2 * SIMD_WIDTH,
                           1); // other threads read it last
        sorter->batch->splats[count] = (SplatRecord){.weight = unsorted->weights[row] * share[i],
                                                     .value = unsorted->values[row],
                                                     .x = splat.x[i],
                                                     .y = splat.y[i],
                                                     .a = splat.a[i],
                                                     .b = splat.b[i],
                                                     .cosine = splat.cosine[i],
                                                     .sine = splat.sine[i],
                                                     .left = (uint16_t)left[i],
                                                     .top = (uint16_t)top[i],
                                                     .right = (uint16_t)right[i],
                                                     .bottom = (uint16_t)bottom[i]};
        unsorted->first_bands[count] = (uint16_t)(band + (unsigned)top[i] / FIELD_BAND);
        unsorted->last_bands[count] = (uint16_t)(band + (unsigned)bottom[i] / FIELD_BAND);
    }
    sorter->splat_count = count;
}

// Turns counts into where each band's part starts, and returns their sum.
static uint32_t find_starts(uint32_t *counts, int bands) {
    uint32_t total = 0;
    for (int band = 0; band <= bands; band++) {
        uint32_t own = counts[band];
        counts[band] = total;
        total += own;
    }
    return total;
}

static void sort_points(const Sorter *sorter, size_t rows) {
    const Unsorted *unsorted = sorter->unsorted;
    const Batch batch = *sorter->batch;
    const int bands = sorter->field->band_count;
    const bool has_moments = sorter->field->planes->moment_count;
    uint32_t *restrict ends = memset(batch.point_ends, 0, (size_t)(bands + 1) * sizeof *ends);
    if (sorter->splat_count == rows)
        return;
    for (size_t i = 0; i < rows; i++)
        ends[unsorted->bands[i]]++;
    find_starts(ends, bands);
    for (size_t i = 0; i < rows; i++) {
        uint32_t to = ends[unsorted->bands[i]]++;
        batch.places[to] = unsorted->places[i];
        batch.weights[to] = unsorted->weights[i];
        if (has_moments)
            batch.values[to] = unsorted->values[i];
    }
}

static bool sort_splats(const Sorter *sorter) {
    const uint16_t *firsts = sorter->unsorted->first_bands, *lasts = sorter->unsorted->last_bands;
    const int bands = sorter->field->band_count;
    Batch *batch = sorter->batch;
    uint32_t *restrict ends = memset(batch->splat_ends, 0, (size_t)(bands + 1) * sizeof *ends);
    for (size_t i = 0; i < sorter->splat_count; i++) { // as differences from the band before
        ends[firsts[i]]++;
        ends[lasts[i] + 1]--;
    }
    for (int band = 1; band <= bands; band++)
        ends[band] += ends[band - 1];
    uint32_t total = find_starts(ends, bands);
    if (!DYN_ARRAY_RESERVE(&batch->order, total))
        return false;
    for (size_t i = 0; i < sorter->splat_count; i++)
        for (unsigned band = firsts[i]; band <= lasts[i]; band++)
            batch->order.items[ends[band]++] = (uint16_t)i;
    return true;
}

void KERNEL(splat_batch)(void *context, size_t index) {
    Wave *wave = context;
    const Field *field = wave->field;
    const Span *span = wave->spans[index];
    const bool points = span_is_points(field, span);
    Sorter sorter = {.field = field,
                     .batch = &wave->batches[index],
                     .unsorted = &wave->unsorted[thread_pool_index()]};
    sorter.batch->spreading = span_spreading(field, span);
    for (size_t i = 0; i < RUN_ROWS; i++)
        sorter.pose.cosine[i] = 1;
    for (; sorter.row < span->rows && !drawing_cancelled(&field->plan->drawing);
         sorter.row += RUN_ROWS) {
        size_t count = run_length(sorter.row, span->rows);
        read_run(&sorter, span, count, points);
        for (size_t i = 0; points && i < count; i += SIMD_WIDTH) {
            Points own = points_of(sorter.batch->spreading, &sorter.pose, i);
            note_points(&sorter, i, own.shows & pose_shows(&sorter.pose, i), own.x + 1, own.y + 1);
        }
        for (size_t i = 0; !points && i < count; i += SIMD_WIDTH)
            note_splats(&sorter, i);
    }
    if (sorter.row < span->rows || !sort_splats(&sorter)) {
        wave->failed = true;
        return;
    }
    sort_points(&sorter, span->rows);
    wave->shown += sorter.splat_count + sorter.batch->point_ends[field->band_count - 1];
}
