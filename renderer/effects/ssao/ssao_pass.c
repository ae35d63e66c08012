#include "base/arena.h"
#include "renderer/effects/ssao/ssao_stages.h"

static void fill_floats(float *row, int first, int end, float value) {
    for (int x = first; x < end; x++)
        row[x] = value;
}

// Only what lies within `margin` of `used` gets values: `inside` for its own size, and `outside`
// beyond that. False when memory runs out.
static bool slab_init(Slab *slab, Arena *arena, int width, int height, int margin, TargetRect used,
                      float inside, float outside) {
    ptrdiff_t pitch = width + 2 * margin + MAX_SIMD_WIDTH;
    size_t count = (size_t)pitch * (size_t)(height + 2 * margin);
    float *values = arena_hold(arena, mem_alloc(count * sizeof *values));
    if (!values)
        return false;
    *slab = (Slab){values + margin * pitch + margin, pitch};
    const int left = used.left - margin, right = MIN(used.right, width) + margin + MAX_SIMD_WIDTH;
    for (int y = used.top - margin; y < MIN(used.bottom, height) + margin; y++) {
        const int first = MAX(left, 0), end = y >= 0 && y < height ? MIN(right, width) : first;
        fill_floats(slab_row(*slab, y), left, first, outside);
        fill_floats(slab_row(*slab, y), first, end, inside);
        fill_floats(slab_row(*slab, y), end, right, outside);
    }
    return true;
}

static TargetRect cells_holding(TargetRect pixels, const SsaoTaps *shading) {
    const int across = MAX_SIMD_WIDTH * shading->step, down = SSAO_BAND * shading->step;
    return (TargetRect){
        pixels.left / across * MAX_SIMD_WIDTH, pixels.top / down * SSAO_BAND,
        MIN((pixels.right + across - 1) / across * MAX_SIMD_WIDTH, shading->columns),
        MIN((pixels.bottom + down - 1) / down * SSAO_BAND, shading->rows)};
}

static bool make_slabs(SsaoPass *ssao, Arena *arena, int threads) {
    const SsaoTaps *shading = &ssao->shading;
    const int step = shading->step, columns = shading->columns, rows = shading->rows;
    const int width = (columns + 2) * step;
    const TargetRect box = ssao->box, all = {0, 0, INT32_MAX, INT32_MAX};
    const TargetRect band = {box.left * step, 0, (box.right + 2) * step, INT32_MAX};
    ssao->scratch = arena_alloc(arena, (size_t)threads * sizeof *ssao->scratch);
    bool ok = ssao->scratch &&
              slab_init(&ssao->cells, arena, columns, rows, shading->grid_margin, box, SSAO_EMPTY,
                        SSAO_OUTSIDE) &&
              slab_init(&ssao->found, arena, columns, rows, 1, box, 0, 0) &&
              slab_init(&ssao->occlusion, arena, columns, rows, 1, box, 0, 0);
    for (int i = 0; ok && i < threads; i++) {
        SsaoScratch *own = &ssao->scratch[i];
        ok = slab_init(&own->depths, arena, width, SSAO_BAND * step, shading->margin, band,
                       SSAO_OUTSIDE, SSAO_OUTSIDE) &&
             slab_init(&own->lines, arena, width + step, SSAO_LINES, 0, all, 0, 0) &&
             slab_init(&own->strips, arena, columns, step, 0, all, 0, 0);
    }
    return ok;
}

bool effects_apply(const Plan *plan, const Pass *pass, Target *target, ThreadPool *pool) {
    if (target->keyed.left >= target->keyed.right)
        return true;
    SsaoPass ssao = {.drawing = &plan->drawing, .layer = pass->layer, .target = target};
    Arena arena = {0};
    ssao_taps_init(&ssao.shading, plan, pass->layer);
    ssao.box = cells_holding(target->keyed, &ssao.shading);
    size_t bands = (size_t)(ssao.box.bottom - ssao.box.top + SSAO_BAND - 1) / SSAO_BAND;
    bool ok = make_slabs(&ssao, &arena, thread_pool_size(pool));
    if (ok && ssao.shading.occlusion > 0) {
        thread_pool_run(pool, bands, KERNEL_CHOSEN(ssao_reduce), &ssao);
        thread_pool_run(pool, bands, KERNEL_CHOSEN(ssao_occlude), &ssao);
        thread_pool_run(pool, bands, KERNEL_CHOSEN(ssao_blur), &ssao);
    }
    if (ok)
        thread_pool_run(pool, bands, KERNEL_CHOSEN(ssao_shade), &ssao);
    arena_finish(&arena);
    return ok && !drawing_cancelled(&plan->drawing);
}
