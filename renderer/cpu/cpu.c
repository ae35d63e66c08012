// The cpu back end: shares a frame's two phases out among threads.
#include "base/pool.h"
#include "renderer/cpu/bins.h"

#include <stdlib.h>

enum { SLICES_PER_THREAD = 4, MOST_SLICES = 128, LEAST_SLICE_COST = 4096, SPAN_COST = 16 };
enum { CROWDED = 3, LEAST_STRIDE = 10 }; // sprites to a pixel; spans to one of the sample

typedef struct Cpu {
    Backend backend;
    Pool *pool;
    Image target;
    PoolTask bin_slice, draw_tile;
} Cpu;

static size_t tile_count(const Work *work) {
    return (size_t)work->columns * (size_t)work->rows;
}

static bool cut_slices(Work *work, int threads) {
    const Plan *plan = work->plan;
    size_t left = plan->rows + SPAN_COST * plan->spans.count, span = 0;
    size_t most = MIN(threads > 1 ? (size_t)threads * SLICES_PER_THREAD : 1, MOST_SLICES);
    most = MIN(most, left / MAX(LEAST_SLICE_COST, tile_count(work)) + 1);
    work->slices = mem_zalloc(most * sizeof(Slice));
    while (work->slices && work->slice_count < most && span < plan->spans.count) {
        size_t share = left / (most - work->slice_count), cost = 0;
        Slice *slice = &work->slices[work->slice_count++];
        for (slice->first_span = span; span < plan->spans.count && cost < share; span++)
            cost += plan->spans.items[span].rows + SPAN_COST;
        left -= cost;
        slice->end_span = span;
        slice->bins = mem_zalloc(tile_count(work) * sizeof(Bin));
        if (!slice->bins)
            return false;
    }
    return work->slices;
}

static int compare_tiles(const void *a, const void *b) {
    return (*(const uint64_t *)a < *(const uint64_t *)b) -
           (*(const uint64_t *)a > *(const uint64_t *)b);
}

// The busiest tiles start first, so that no thread is left with one at the end.
static void order_tiles(Work *work) {
    for (size_t tile = 0; tile < tile_count(work); tile++) {
        work->tiles[tile] = tile;
        for (size_t i = 0; i < work->slice_count; i++)
            for (const Segment *at = work->slices[i].bins[tile].first; at; at = at->next)
                work->tiles[tile] += (uint64_t)at->count << 32;
    }
    qsort(work->tiles, tile_count(work), sizeof *work->tiles, compare_tiles);
}

// `start` has the plan, the image, the counts of tiles and any covers.
static bool run_phases(const Cpu *cpu, const Work *start, DrawStats *stats) {
    Work work = *start;
    const Plan *plan = work.plan;
    work.stores = mem_zalloc(plan->spans.count * sizeof(Store));
    work.tiles = mem_alloc(tile_count(&work) * sizeof *work.tiles);
    bool ready = work.stores && work.tiles && cut_slices(&work, pool_size(cpu->pool));
    if (ready)
        pool_run(cpu->pool, work.slice_count, cpu->bin_slice, &work);
    if (ready && !work.failed) {
        order_tiles(&work);
        pool_run(cpu->pool, tile_count(&work), cpu->draw_tile, &work);
    }
    for (size_t i = 0; i < work.slice_count; i++) {
        stats->sprites += work.slices[i].drawn;
        slice_finish(&work.slices[i]);
    }
    for (size_t i = 0; work.stores && i < plan->spans.count; i++) {
        mem_release(work.stores[i].spots);
        mem_release(work.stores[i].quads);
    }
    mem_release(work.stores);
    mem_release(work.tiles);
    mem_release(work.slices);
    return ready && !work.failed;
}

// With several opaque sprites to a pixel, most are hidden. Drawing a sample first shows which, and
// they then need no records. The picture is the same either way. NULL if it would not pay.
static Cover *scout(const Cpu *cpu, Work work) {
    const Plan *plan = work.plan;
    size_t count = 0, rows = 0, area = image_area(work.image);
    for (; count < plan->spans.count && item_is_scouted(plan->spans.items[count].item); count++)
        rows += plan->spans.items[count].rows;
    if (rows < CROWDED * area)
        return NULL;
    Plan sample = *plan;
    memset(&sample.spans, 0, sizeof sample.spans);
    sample.rows = 0;
    work.plan = &sample;
    work.scouting = true;
    work.covers = mem_zalloc(tile_count(&work) * sizeof(Cover) + sizeof(int32_t)); // read in pairs
    bool ok = work.covers;
    for (size_t i = 0; ok && i < count; i += MAX(LEAST_STRIDE, rows / area)) {
        ok = VECTOR_PUSH(&sample.spans, plan->spans.items[i]);
        sample.rows += plan->spans.items[i].rows;
    }
    ok = ok && run_phases(cpu, &work, &(DrawStats){0});
    VECTOR_FINISH(&sample.spans);
    if (!ok)
        mem_release(work.covers);
    return ok ? work.covers : NULL;
}

static bool cpu_draw(Backend *backend, const Plan *plan, DrawStats *stats) {
    Cpu *cpu = (Cpu *)backend;
    Image *image = &cpu->target;
    image_finish(image);
    if (!image_init(image, plan->width, plan->height, plan->drawing.depth))
        return false;
    Work work = {.plan = plan,
                 .image = image,
                 .columns = (plan->width + TILE - 1) / TILE,
                 .rows = (plan->height + TILE - 1) / TILE};
    work.covers = scout(cpu, work);
    bool ok = run_phases(cpu, &work, stats);
    mem_release(work.covers);
    return ok;
}

static bool cpu_read(Backend *backend, const Plan *plan, Image *image) {
    Cpu *cpu = (Cpu *)backend;
    *image = cpu->target;
    cpu->target = (Image){0};
    return plan->supersample == 1 || image_reduce(image, plan->supersample);
}

static void cpu_destroy(Backend *backend) {
    image_finish(&((Cpu *)backend)->target);
    pool_destroy(((Cpu *)backend)->pool);
    mem_release(backend);
}

Backend *cpu_backend_create(int threads) {
    Cpu *cpu = mem_alloc(sizeof *cpu);
    Pool *pool = cpu ? pool_create(threads) : NULL;
    if (!pool) {
        mem_release(cpu);
        return NULL;
    }
    *cpu =
        (Cpu){{cpu_draw, cpu_read, cpu_destroy}, pool, {0}, bin_slice_portable, draw_tile_portable};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
        !getenv("SPRITECAST_PORTABLE")) {
        cpu->bin_slice = bin_slice_avx2;
        cpu->draw_tile = draw_tile_avx2;
    }
#endif
    return &cpu->backend;
}
