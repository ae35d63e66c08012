#include "renderer/cpu/task_dispatch.h"

#include <stdlib.h>

enum { LEAST_SLICE_COST = 4096, MOST_SLICE_COST = 1 << 17, SPAN_COST = 16, WAVE_SLICES = 256 };
// A wave's budget for each tile of the picture is about what it costs to keep a tile.
enum { TILE_BUDGET = 96 << 10, LEAST_BUDGET_TILES = 32 };

static size_t tile_count(const BinnedFrame *work) {
    return (size_t)work->columns * (size_t)work->rows;
}

// Slices shrink towards the end, so that the threads finish together.
static bool cut_slices(BinnedFrame *work, size_t threads) {
    const Plan *plan = work->plan;
    const Span *spans = plan->spans.items;
    const size_t end = work->prepass_stride ? plan->passes.items->end_span : plan->spans.count;
    const size_t most = MAX(MOST_SLICE_COST, 16 * tile_count(work)) * MAX(work->prepass_stride, 1);
    size_t left = 0, span = work->first_span;
    for (size_t i = span; i < end; i++)
        left += spans[i].rows + SPAN_COST;
    const size_t least = MAX(MAX(LEAST_SLICE_COST, tile_count(work)), left / (16 * threads));
    while (span < end && (work->slices.count < WAVE_SLICES || !wave_may_end_before(spans + span))) {
        const size_t share = threads > 1 ? MIN(MAX(left / (2 * threads), least), most) : most;
        Slice slice = {.first_span = span};
        size_t cost = 0;
        for (; span < end && cost < share; span++)
            cost += spans[span].rows + SPAN_COST;
        left -= cost;
        slice.end_span = span;
        if (!DYN_ARRAY_PUSH(&work->slices, slice))
            return false;
    }
    work->end_span = span;
    return true;
}

static void drop_slices(BinnedFrame *work, size_t from_span) {
    while (work->slices.count && work->slices.items[work->slices.count - 1].first_span >= from_span)
        slice_finish(&work->slices.items[--work->slices.count]);
}

// The wave starts where the last one ended.
static bool bin_wave(BinnedFrame *work, ThreadPool *pool) {
    drop_slices(work, 0);
    work->first_span = work->end_span;
    work->bytes = 0;
    if (!cut_slices(work, (size_t)thread_pool_size(pool)))
        return false;
    thread_pool_run(pool, work->slices.count, KERNEL_CHOSEN(bin_slice), work);
    const size_t end = work->end_span;
    drop_slices(work, end);
    for (size_t i = 0; i < work->slices.count; i++)
        work->drawn += work->slices.items[i].drawn;
    for (size_t i = 0; i < work->plan->passes.count; i++) {
        const Pass *pass = &work->plan->passes.items[i];
        work->depths[i] = (DepthRange){KEY_CLEAR, 0, false};
        for (size_t span = MAX(pass->first_span, work->first_span); span < MIN(pass->end_span, end);
             span++)
            work->depths[i] = depths_join(work->depths[i], work->stores[span].depths);
    }
    return !work_stopped(work);
}

bool work_bin(BinnedFrame *work, ThreadPool *pool) {
    work->columns = (work->plan->width + TILE - 1) / TILE;
    work->rows = (work->plan->height + TILE - 1) / TILE;
    work->budget = MAX(tile_count(work), LEAST_BUDGET_TILES) * TILE_BUDGET;
    work->stores = mem_zalloc(work->plan->spans.count * sizeof(FootprintStore));
    work->depths = mem_alloc(work->plan->passes.count * sizeof(DepthRange));
    work->keyed = mem_zalloc(tile_count(work) * sizeof *work->keyed);
    return work->stores && work->depths && work->keyed && bin_wave(work, pool);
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
        for (size_t slice = 0; slice < work->slices.count; slice++)
            bytes += work->slices.items[slice].bins[first_tile + i].room;
        sweep->tiles[i] = bytes / sizeof(Record) << 32 | (first_tile + i);
    }
    qsort(sweep->tiles, sweep->tile_count, sizeof *sweep->tiles, compare_tiles);
}

// Leaves in the sweep only the tiles that have records, each with a state that outlasts the wave.
static bool keep_tiles(BinnedFrame *work, TileSweep *sweep) {
    const size_t extra =
        kept_distances_size(sweep) + (plan_peels(work->plan) ? sizeof(KBuffer) : 0);
    while (sweep->tile_count && !(sweep->tiles[sweep->tile_count - 1] >> 32))
        sweep->tile_count--;
    if (!work->kept && !(work->kept = mem_zalloc(tile_count(work) * sizeof *work->kept)))
        return false;
    for (size_t i = 0; i < sweep->tile_count; i++) {
        const size_t tile = (uint32_t)sweep->tiles[i];
        if (work->kept[tile])
            continue;
        if (!(work->kept[tile] = mem_alloc(alignof(TileState) + sizeof(TileState) + extra)))
            return false;
        kept_tile(work, tile)->started = false;
    }
    return true;
}

// For the rows of the picture from `top` to `bottom`.
static bool run_sweep(BinnedFrame *work, ThreadPool *pool, TileSweep sweep, int top, int bottom) {
    sweep.tile_count = (size_t)((bottom - top + TILE - 1) / TILE) * (size_t)work->columns;
    sweep.tiles = mem_alloc(sweep.tile_count * sizeof *sweep.tiles);
    if (sweep.tiles)
        order_tiles(&sweep, (size_t)(top / TILE) * (size_t)work->columns);
    bool ready = sweep.tiles && (!sweep.continued || keep_tiles(work, &sweep));
    const size_t tasks = MIN((size_t)thread_pool_size(pool), sweep.tile_count);
    sweep.next = tasks;
    ready = ready && (sweep.scratch = mem_zalloc(tasks * sizeof(Record *)));
    for (size_t i = 0; ready && i < tasks; i++)
        ready =
            (sweep.scratch[i] = mem_alloc(2 * ((sweep.tiles[i] >> 32) + GROUP) * sizeof(Record)));
    if (ready)
        thread_pool_run(pool, tasks, KERNEL_CHOSEN(draw_tiles), &sweep);
    for (size_t i = 0; sweep.scratch && i < tasks; i++)
        mem_release(sweep.scratch[i]);
    mem_release(sweep.scratch);
    mem_release(sweep.tiles);
    return ready && !work_stopped(work);
}

// Draws a wave that is not the sweep's last. While the first pass lasts, its depths then cull the
// later waves too.
static bool draw_wave(BinnedFrame *work, ThreadPool *pool, TileSweep sweep) {
    const size_t cells = coarse_depth_count(&work->coarse);
    const bool culls = work->coarse.cells && !work->prepass_stride &&
                       work->end_span < work->plan->passes.items->end_span;
    sweep.continued = true;
    sweep.coarse = work->coarse;
    int32_t *depths = sweep.coarse.cells = culls ? mem_alloc(cells * sizeof *depths) : NULL;
    for (size_t i = 0; depths && i < cells; i++)
        depths[i] = KEY_CLEAR;
    const bool drawn = run_sweep(work, pool, sweep, 0, work->plan->height);
    if (drawn && depths) {
        KERNEL_CHOSEN(coarse_depth_spread)(&sweep.coarse);
        for (size_t i = 0; i < cells; i++)
            work->coarse.cells[i] = MIN(work->coarse.cells[i], depths[i]);
    }
    mem_release(depths);
    return drawn;
}

bool work_draw(BinnedFrame *work, ThreadPool *pool, size_t first_pass, size_t end_pass,
               RowRange stretch, int bottom) {
    TileSweep sweep = {
        .work = work, .first_pass = first_pass, .end_pass = end_pass, .stretch = stretch};
    while (end_pass && work->end_span < work->plan->passes.items[end_pass - 1].end_span)
        if (!draw_wave(work, pool, sweep) || !bin_wave(work, pool))
            return false;
    if (work->prepass_stride)
        sweep.coarse = work->coarse;
    return run_sweep(work, pool, sweep, stretch.top, bottom);
}

size_t work_finish(BinnedFrame *work) {
    drop_slices(work, 0);
    DYN_ARRAY_FINISH(&work->slices);
    for (size_t i = 0; work->kept && i < tile_count(work); i++)
        mem_release(work->kept[i]);
    mem_release(work->kept);
    mem_release(work->keyed);
    mem_release(work->stores);
    mem_release(work->depths);
    return work->drawn;
}
