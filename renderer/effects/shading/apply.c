#include "base/arena.h"
#include "renderer/effects/shading/relief.h"

// All of it starts as `value`. False when memory runs out.
static bool slab_init(Slab *slab, Arena *arena, int width, int height, int margin, float value) {
    ptrdiff_t pitch = width + 2 * margin + MOST_LANES;
    size_t count = (size_t)pitch * (size_t)(height + 2 * margin);
    float *values = arena_alloc(arena, count * sizeof *values);
    if (!values)
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    *slab = (Slab){values + margin * pitch + margin, pitch};
    return true;
}

static bool make_slabs(Relief *relief, Arena *arena, int threads) {
    const Shading *shading = &relief->shading;
    const int step = shading->step, columns = shading->columns, rows = shading->rows;
    const int width = (columns + 2) * step;
    relief->scratch = arena_alloc(arena, (size_t)threads * sizeof *relief->scratch);
    bool ok =
        relief->scratch &&
        slab_init(&relief->cells, arena, columns, rows, shading->grid_margin, RELIEF_OUTSIDE) &&
        slab_init(&relief->occlusion, arena, columns, rows, 1, 0);
    for (int i = 0; ok && i < threads; i++) {
        ReliefScratch *own = &relief->scratch[i];
        ok = slab_init(&own->depths, arena, width, RELIEF_BAND * step, shading->margin,
                       RELIEF_OUTSIDE) &&
             slab_init(&own->lines, arena, width + step, RELIEF_LINES, 0, 0) &&
             slab_init(&own->strips, arena, columns, step, 0, 0);
    }
    return ok;
}

bool effects_apply(const Plan *plan, const Pass *pass, Target *target, Pool *pool) {
    Relief relief = {.drawing = &plan->drawing, .layer = pass->layer, .target = target};
    Arena arena = {0};
    shading_init(&relief.shading, plan, pass->layer);
    size_t bands = (size_t)(relief.shading.rows + RELIEF_BAND - 1) / RELIEF_BAND;
    bool ok = make_slabs(&relief, &arena, pool_size(pool));
    if (ok && relief.shading.occlusion > 0) {
        pool_run(pool, bands, KERNEL_CHOSEN(relief_reduce), &relief);
        pool_run(pool, bands, KERNEL_CHOSEN(relief_occlude), &relief);
    }
    if (ok)
        pool_run(pool, bands, KERNEL_CHOSEN(relief_shade), &relief);
    arena_finish(&arena);
    return ok && !drawing_cancelled(&plan->drawing);
}
