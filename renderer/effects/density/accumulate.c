#include "renderer/effects/density/accumulate.h"

enum { LEAST_WAVE = 16, SPANS_PER_THREAD = 4 };
enum { PIXELS_PER_POINT = 4 }; // a copy of the counts pays from this many
enum { PIXELS_PER_SPARSE_ROW = 16 };

static void clear_band(void *context, size_t index) {
    Band band = field_band(context, index);
    size_t start = (size_t)band.top * band.plane->pitch;
    size_t size = (size_t)(band.end - band.top) * band.plane->pitch * sizeof(double);
    memset(band.plane->weights + start, 0, size);
    for (int i = 0; i < band.plane->moment_count; i++)
        memset(band.plane->moments[i] + start, 0, size);
}

static bool count_spans(Field *field, const Span **spans, size_t count, ThreadPool *pool) {
    size_t area = (size_t)field->width * (size_t)field->height;
    size_t worthwhile = count * BLOCK_ROWS * PIXELS_PER_POINT / area + 1;
    Counts counts = {.field = field,
                     .spans = spans,
                     .span_count = count,
                     .slots = area + RUN_ROWS,
                     .copies = MIN(worthwhile, (size_t)thread_pool_size(pool))};
    counts.bytes = field_alloc(field, counts.copies * counts.slots);
    counts.carries = arena_hold(&field->arena, mem_zalloc(counts.slots * sizeof *counts.carries));
    if (!counts.bytes || !counts.carries)
        return false;
    thread_pool_run(pool, counts.copies, KERNEL_CHOSEN(count_points), &counts);
    thread_pool_run(pool, (size_t)plane_bands(field->planes), KERNEL_CHOSEN(count_merge), &counts);
    field->shown += counts.shown;
    return true;
}

static bool batch_init(Batch *batch, Field *field) {
    size_t rows = MIN(field->rows, BLOCK_ROWS);
    size_t ends = ((size_t)field->band_count + 1) * sizeof(uint32_t);
    batch->splats = field_alloc(field, rows * sizeof *batch->splats);
    batch->splat_ends = field_alloc(field, ends);
    batch->point_ends = field_alloc(field, ends);
    batch->places = field_alloc(field, rows * sizeof *batch->places);
    batch->weights = field_alloc(field, 2 * rows * sizeof *batch->weights);
    batch->values = batch->weights ? batch->weights + rows : NULL;
    return batch->splats && batch->splat_ends && batch->point_ends && batch->places &&
           batch->weights;
}

static bool splat_spans(Field *field, const Span **spans, size_t count, ThreadPool *pool) {
    size_t threads = (size_t)thread_pool_size(pool);
    // Each wave brings all the sums through the cache, so more of them need longer waves.
    size_t least = LEAST_WAVE * (1 + (size_t)field->planes->moment_count);
    size_t most = MIN(count, MAX(least, SPANS_PER_THREAD * threads));
    Wave wave = {.field = field,
                 .batches = arena_alloc(&field->arena, most * sizeof(Batch)),
                 .unsorted = field_alloc(field, threads * sizeof(Unsorted))};
    if (!wave.batches || !wave.unsorted)
        return false;
    for (size_t i = 0; i < most; i++)
        if (!batch_init(&wave.batches[i], field))
            return false;
    for (size_t done = 0; done < count && !wave.failed; done += most) {
        wave.spans = spans + done;
        wave.count = MIN(most, count - done);
        thread_pool_run(pool, wave.count, KERNEL_CHOSEN(splat_batch), &wave);
        if (!wave.failed)
            thread_pool_run(pool, (size_t)field->band_count, KERNEL_CHOSEN(splat_band), &wave);
    }
    for (size_t i = 0; i < most; i++)
        DYN_ARRAY_FINISH(&wave.batches[i].order);
    field->shown += wave.shown;
    return !wave.failed;
}

static bool is_sparse(const Field *field) {
    const size_t area = (size_t)field->width * (size_t)field->height;
    return field->rows < area / PIXELS_PER_SPARSE_ROW && !field->repeats;
}

bool field_add_up(Field *field, ThreadPool *pool) {
    const bool sparse = is_sparse(field);
    const Span **counted = field_alloc(field, 2 * field->span_count * sizeof(const Span *));
    if (!counted || !field_alloc_planes(field, field->level_count, sparse))
        return false;
    const Span **others = counted + field->span_count;
    size_t counted_count = 0, other_count = 0;
    for (const Span *span = field->spans; span < field->spans + field->span_count; span++)
        if (!sparse && span_is_counted(field, span))
            counted[counted_count++] = span;
        else
            others[other_count++] = span;
    if (!other_count)
        field->level_count = 1;
    else if (!sparse)
        thread_pool_run(pool, (size_t)field->band_count, clear_band, field);
    return (!counted_count || count_spans(field, counted, counted_count, pool)) &&
           (!other_count || splat_spans(field, others, other_count, pool)) &&
           !drawing_cancelled(&field->plan->drawing);
}
