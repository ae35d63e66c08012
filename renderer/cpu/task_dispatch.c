#include "renderer/cpu/task_dispatch.h"

#include <stdlib.h>

enum { SLICES_PER_THREAD = 4, MOST_SLICES = 128, LEAST_SLICE_COST = 4096, SPAN_COST = 16 };

static bool cut_slices(BinnedFrame *work, int threads) {
    const Plan *plan = work->plan;
    const size_t tiles = (size_t)work->columns * (size_t)work->rows;
    const size_t end = work->prepass_stride ? plan->passes.items->end_span : plan->spans.count;
    size_t left = 0, span = 0;
    for (size_t i = 0; i < end; i++)
        left += plan->spans.items[i].rows + SPAN_COST;
    size_t most = MIN(threads > 1 ? (size_t)threads * SLICES_PER_THREAD : 1, MOST_SLICES);
    most = MIN(most, left / MAX(LEAST_SLICE_COST, tiles) + 1);
    work->slices = mem_zalloc(most * sizeof(Slice));
    while (work->slices && work->slice_count < most && span < end) {
        size_t share = left / (most - work->slice_count), cost = 0;
        Slice *slice = &work->slices[work->slice_count++];
        for (slice->first_span = span; span < end && cost < share; span++)
            cost += plan->spans.items[span].rows + SPAN_COST;
        left -= cost;
        slice->end_span = span;
        slice->bins = mem_zalloc(tiles * sizeof(Bin));
        if (!slice->bins)
            return false;
    }
    return work->slices;
}

bool work_bin(BinnedFrame *work, ThreadPool *pool) {
    work->columns = (work->plan->width + TILE - 1) / TILE;
    work->rows = (work->plan->height + TILE - 1) / TILE;
    work->stores = mem_zalloc(work->plan->spans.count * sizeof(FootprintStore));
    work->depths = mem_alloc(work->plan->passes.count * sizeof(DepthRange));
    if (!work->stores || !work->depths || !cut_slices(work, thread_pool_size(pool)))
        return false;
    thread_pool_run(pool, work->slice_count, KERNEL_CHOSEN(bin_slice), work);
    for (size_t i = 0; i < work->plan->passes.count; i++) {
        const Pass *pass = &work->plan->passes.items[i];
        work->depths[i] = (DepthRange){KEY_CLEAR, 0, false};
        for (size_t span = pass->first_span; span < pass->end_span; span++)
            work->depths[i] = depths_join(work->depths[i], work->stores[span].depths);
    }
    return !work_stopped(work);
}

static int compare_tiles(const void *a, const void *b) {
    return (*(const uint64_t *)a < *(const uint64_t *)b) -
           (*(const uint64_t *)a > *(const uint64_t *)b);
}

// The busiest tiles start first, so that no thread is left with one at the end, and the scratch of
// a thread's first tile serves its later ones.
static void order_tiles(TileSweep *sweep, size_t first_tile) {
    const BinnedFrame *work = sweep->work;
    for (size_t i = 0; i < sweep->tile_count; i++) {
        uint64_t bytes = 0;
        for (size_t slice = 0; slice < work->slice_count; slice++)
            bytes += work->slices[slice].bins[first_tile + i].room;
        sweep->tiles[i] = bytes / sizeof(Record) << 32 | (first_tile + i);
    }
    qsort(sweep->tiles, sweep->tile_count, sizeof *sweep->tiles, compare_tiles);
}

bool work_draw(const BinnedFrame *work, ThreadPool *pool, size_t first_pass, size_t end_pass,
               RowRange stretch, int bottom) {
    TileSweep sweep = {
        .work = work, .first_pass = first_pass, .end_pass = end_pass, .stretch = stretch};
    sweep.tile_count = (size_t)((bottom - stretch.top + TILE - 1) / TILE) * (size_t)work->columns;
    const size_t tasks = MIN((size_t)thread_pool_size(pool), sweep.tile_count);
    sweep.next = tasks;
    sweep.tiles = mem_alloc(sweep.tile_count * sizeof *sweep.tiles);
    sweep.scratch = mem_zalloc(tasks * sizeof(Record *));
    bool ready = sweep.tiles && sweep.scratch;
    if (ready)
        order_tiles(&sweep, (size_t)(stretch.top / TILE) * (size_t)work->columns);
    for (size_t i = 0; ready && i < tasks; i++)
        ready = (sweep.scratch[i] = mem_alloc(2 * (sweep.tiles[i] >> 32) * sizeof(Record)));
    if (ready)
        thread_pool_run(pool, tasks, KERNEL_CHOSEN(draw_tiles), &sweep);
    for (size_t i = 0; sweep.scratch && i < tasks; i++)
        mem_release(sweep.scratch[i]);
    mem_release(sweep.scratch);
    mem_release(sweep.tiles);
    return ready && !work_stopped(work);
}

size_t work_finish(BinnedFrame *work) {
    size_t drawn = 0;
    for (size_t i = 0; i < work->slice_count; i++) {
        drawn += work->slices[i].drawn;
        slice_finish(&work->slices[i]);
    }
    mem_release(work->stores);
    mem_release(work->depths);
    mem_release(work->slices);
    return drawn;
}
