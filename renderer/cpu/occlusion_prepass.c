#include "renderer/cpu/occlusion_prepass.h"

#include "renderer/cpu/task_dispatch.h"
#include "renderer/primitives/prefetch_rows.h"

enum {
    LEAST_ELEMENTS = 100000,
    PROBES = 256,
    PROBES_AHEAD = 4,
    PROBE_ELEMENTS = MAX_SIMD_WIDTH,
    GRID = 16,      // the probes are counted in this many squares along the picture's longer side
    MOST_SIDE = 32, // larger primitives are left to their tiles
    LEAST_STRIDE = 4,
};
// A sample of 1 / n costs that share, and leaves about this * n / depth of the rest to be drawn.
// More survive of those that are not stamps, whose rectangles are emptier and dearer to draw.
#define STAMP_SURVIVORS 1.5
#define OTHER_SURVIVORS 7.0

typedef struct Crowd {
    double depth; // primitives over the pixels of a typical one
    int side;     // of the rectangles of nearly all
} Crowd;

// Counts of some primitives. Only pairs from different probes tell of crowding, as neighbouring
// rows often lie together.
typedef struct Census {
    double areas[GRID * GRID], counts[GRID * GRID], pairs, total;
    size_t sides[MOST_SIDE + 1];
} Census;

static void count_setups(Census *census, const PrimitiveSetup *setups, size_t count, int square) {
    int squares[PROBE_ELEMENTS];
    for (size_t i = 0; i < count; i++) {
        if (!setups->shown[i])
            continue;
        squares[i] = setups->top[i] / square * GRID + setups->left[i] / square;
        census->pairs += 2 * census->areas[squares[i]];
    }
    for (size_t i = 0; i < count; i++) {
        if (!setups->shown[i])
            continue;
        int width = setups->right[i] - setups->left[i] + 1,
            height = setups->bottom[i] - setups->top[i] + 1;
        census->areas[squares[i]] += (double)width * height;
        census->sides[MIN(MAX(width, height), MOST_SIDE)]++;
        census->total++;
    }
}

// And the probe's first element in it.
static const Span *probed_span(const Plan *plan, const Pass *pass, size_t probe, size_t *first) {
    const size_t spans = pass->end_span - pass->first_span;
    const Span *span = &plan->spans.items[pass->first_span + probe * spans / PROBES];
    *first = probe * 2654435761U % span->rows;
    return span;
}

static Crowd probe(const Plan *plan, const Pass *pass) {
    const int square = (MAX(plan->width, plan->height) + GRID - 1) / GRID;
    size_t elements = 0, probed = 0;
    for (size_t i = pass->first_span; i < pass->end_span; i++)
        elements += plan->spans.items[i].rows;
    if (elements < LEAST_ELEMENTS)
        return (Crowd){0};
    Census census = {0};
    for (size_t i = 0; i < PROBES; i++) {
        size_t first;
        const Span *span = probed_span(plan, pass, (i + PROBES_AHEAD) % PROBES, &first);
        const PrefetchRows ahead = prefetch_rows_at(span, first);
        prefetch((uintptr_t)ahead.positions, 3 * sizeof(float) * PROBE_ELEMENTS);
        prefetch((uintptr_t)ahead.colors, sizeof(uint32_t) * PROBE_ELEMENTS);
        span = probed_span(plan, pass, i, &first);
        const size_t count = MIN(PROBE_ELEMENTS, span->rows - first);
        PrimitiveSetup setups;
        span->item->kind->kernels()->setup(&setups, span, first, count);
        count_setups(&census, &setups, count, square);
        probed += count;
    }
    Crowd crowd = {census.pairs / fmax(census.total, 1) / square / square * (double)elements /
                       (double)probed,
                   1};
    for (size_t within = census.sides[1];
         crowd.side < MOST_SIDE && (double)within < 0.9 * census.total;)
        within += census.sides[++crowd.side];
    return crowd;
}

CoarseDepth occlusion_prepass(const Plan *plan, ThreadPool *pool) {
    if (!plan->passes.count || plan->passes.items->kind != PASS_OPAQUE ||
        plan->passes.items->layer != plan->layers.items)
        return (CoarseDepth){0};
    Crowd crowd = probe(plan, plan->passes.items);
    double survivors = crowd.side <= STAMP ? STAMP_SURVIVORS : OTHER_SURVIVORS;
    const size_t stride = (size_t)sqrt(crowd.depth / survivors);
    CoarseDepth coarse = {.side = crowd.side, .shift = 1};
    if (stride < LEAST_STRIDE)
        return (CoarseDepth){0};
    while (3 << coarse.shift < coarse.side)
        coarse.shift++;
    const int size = 1 << coarse.shift, reach = (coarse.side + size - 2) / size;
    coarse.side = reach * size + 1;
    // Empty columns keep one row from spreading into the next.
    coarse.columns = (plan->width + size - 1) / size + reach;
    coarse.rows = (plan->height + size - 1) / size;
    coarse.cells = mem_alloc(coarse_depth_count(&coarse) * sizeof *coarse.cells);
    for (int row = 1; coarse.cells && row <= coarse.rows; row++) // the tiles fill the rest
        memset(coarse.cells + row * coarse.columns - reach, 0,
               (size_t)reach * sizeof *coarse.cells);
    BinnedFrame work = {.plan = plan, .coarse = coarse, .prepass_stride = stride};
    bool drawn = coarse.cells && work_bin(&work, pool) &&
                 work_draw(&work, pool, 0, 1, (RowRange){0}, plan->height);
    work_finish(&work);
    if (!drawn) {
        mem_release(coarse.cells);
        return (CoarseDepth){0};
    }
    KERNEL_CHOSEN(coarse_depth_spread)(&coarse);
    return coarse;
}
