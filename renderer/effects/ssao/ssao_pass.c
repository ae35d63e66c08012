#include "base/arena.h"
#include "renderer/effects/ssao/ssao_stages.h"

// All of it starts as `value`. False when memory runs out.
static bool slab_init(Slab *slab, Arena *arena, int width, int height, int margin, float value) {
    ptrdiff_t pitch = width + 2 * margin + MAX_SIMD_WIDTH;
    size_t count = (size_t)pitch * (size_t)(height + 2 * margin);
    float *values = arena_alloc(arena, count * sizeof *values);
    if (!values)
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    *slab = (Slab){values + margin * pitch + margin, pitch};
    return true;
}

static bool make_slabs(SsaoPass *ssao, Arena *arena, int threads) {
    const SsaoTaps *shading = &ssao->shading;
    const int step = shading->step, columns = shading->columns, rows = shading->rows;
    const int width = (columns + 2) * step;
    ssao->scratch = arena_alloc(arena, (size_t)threads * sizeof *ssao->scratch);
    bool ok = ssao->scratch &&
              slab_init(&ssao->cells, arena, columns, rows, shading->grid_margin, SSAO_OUTSIDE) &&
              slab_init(&ssao->found, arena, columns, rows, 1, 0) &&
              slab_init(&ssao->occlusion, arena, columns, rows, 1, 0);
    for (int i = 0; ok && i < threads; i++) {
        SsaoScratch *own = &ssao->scratch[i];
        ok = slab_init(&own->depths, arena, width, SSAO_BAND * step, shading->margin,
                       SSAO_OUTSIDE) &&
             slab_init(&own->lines, arena, width + step, SSAO_LINES, 0, 0) &&
             slab_init(&own->strips, arena, columns, step, 0, 0);
    }
    return ok;
}

bool effects_apply(const Plan *plan, const Pass *pass, Target *target, ThreadPool *pool) {
    SsaoPass ssao = {.drawing = &plan->drawing, .layer = pass->layer, .target = target};
    Arena arena = {0};
    ssao_taps_init(&ssao.shading, plan, pass->layer);
    size_t bands = (size_t)(ssao.shading.rows + SSAO_BAND - 1) / SSAO_BAND;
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
