// The cpu back end. It bins each view once, and then runs its passes: those that need only their
// own tile together, and between them those that need the whole picture.
#include "base/arena.h"
#include "renderer/cpu/occlusion_prepass.h"
#include "renderer/cpu/task_dispatch.h"
#include "renderer/effects/liquid/liquid_steps.h"
#include "renderer/frame/backend.h"

// A supersampled picture is drawn in bands of whole tiles and whole final pixels.
enum { BAND_UNIT = 3 * TILE, BAND_SAMPLES = 1 << 22 };

typedef struct CpuBackend {
    Backend backend;
    ThreadPool *pool;
    Densities densities;
    Image targets[MAX_VIEWS]; // while a frame is drawn
} CpuBackend;

static size_t next_whole_pass(const Plan *plan, size_t pass) {
    while (pass < plan->passes.count && !pass_needs_picture(&plan->passes.items[pass]))
        pass++;
    return pass;
}

static bool draw_in_bands(CpuBackend *cpu, BinnedFrame *work, Image *target) {
    const Plan *plan = work->plan;
    const int rows = MAX(1, BAND_SAMPLES / BAND_UNIT / plan->width) * BAND_UNIT;
    bool ok = image_init(target, plan->frame->width, plan->frame->height, plan->drawing.depth);
    for (int top = 0; ok && top < plan->height; top += rows) {
        Image band;
        ok = image_init(&band, plan->width, MIN(rows, plan->height - top), plan->drawing.depth) &&
             work_draw(work, cpu->pool, 0, plan->passes.count,
                       (RowRange){.color = band.pixels, .distances = band.depth, .top = top},
                       top + band.height) &&
             image_reduce(&band, plan->supersample);
        size_t at = (size_t)(top / plan->supersample) * (size_t)target->width;
        if (ok)
            memcpy(target->pixels + at, band.pixels, image_area(&band) * sizeof *band.pixels);
        if (ok && band.depth)
            memcpy(target->depth + at, band.depth, image_area(&band) * sizeof *band.depth);
        image_finish(&band);
    }
    return ok;
}

// Its spans are drawn as a plan of their own, whose second pass is there to have the keys kept.
static bool draw_liquid(CpuBackend *cpu, BinnedFrame *whole, const Pass *pass, Target *target,
                        float *distances) {
    const size_t count = pass->end_span - pass->first_span;
    Pass passes[] = {
        {.kind = PASS_OPAQUE, .layer = pass->layer, .end_span = count},
        {.kind = PASS_LIQUID, .layer = pass->layer, .first_span = count, .end_span = count}};
    Plan plan = liquid_guarded_plan(whole->plan);
    plan.drawing.depth = false;
    plan.passes.items = passes;
    plan.passes.count = COUNT_OF(passes);
    plan.spans.items += pass->first_span;
    plan.spans.count = count;
    const size_t size = (size_t)plan.width * (size_t)plan.height * sizeof(uint32_t);
    Target balls = {.width = plan.width,
                    .height = plan.height,
                    .color = mem_alloc(size),
                    .keys = mem_alloc(size)};
    BinnedFrame work = {.plan = &plan, .coarse = occlusion_prepass(&plan, cpu->pool)};
    bool ok = balls.color && balls.keys && work_bin(&work, cpu->pool) &&
              work_draw(&work, cpu->pool, 0, 1,
                        (RowRange){.color = balls.color, .keys = balls.keys}, plan.height);
    whole->drawn += work_finish(&work);
    mem_release(work.coarse.cells);
    ok = ok && liquid_draw(whole->plan, pass, &balls, target, distances, cpu->targets, cpu->pool);
    memset(whole->keyed, true, (size_t)(whole->rows * whole->columns) * sizeof *whole->keyed);
    mem_release(balls.color);
    mem_release(balls.keys);
    return ok;
}

// Draws the passes up to one that needs the whole picture. If that is the first density of a peeled
// layer, `fronts` gets a picture for each of that layer's, at the pass's place. The arena holds
// them.
static bool draw_up_to(CpuBackend *cpu, BinnedFrame *work, size_t first, size_t end, RowRange rows,
                       DensityFront *fronts, Arena *arena) {
    const Plan *plan = work->plan;
    const Pass *passes = plan->passes.items;
    const size_t size = (size_t)plan->width * (size_t)plan->height * sizeof(uint32_t);
    for (size_t i = end; first < end && i < plan->passes.count && passes[i].kind == PASS_DENSITY &&
                         passes[i].layer == passes[end - 1].layer && passes[i].layer->peeled;
         i++) {
        fronts[i] = (DensityFront){(int32_t)density_key(plan, &passes[i]),
                                   arena_hold(arena, mem_zalloc(size))};
        if (!fronts[i].colors)
            return false;
        rows.fronts = fronts + end;
        rows.front_count++;
    }
    return work_draw(work, cpu->pool, first, end, rows, plan->height);
}

static TargetRect keyed_box(const BinnedFrame *work) {
    TargetRect box = {INT32_MAX, INT32_MAX, 0, 0};
    for (int row = 0; row < work->rows; row++)
        for (int column = 0; column < work->columns; column++)
            if (work->keyed[row * work->columns + column])
                box = (TargetRect){MIN(box.left, column * TILE), MIN(box.top, row * TILE),
                                   MAX(box.right, (column + 1) * TILE), (row + 1) * TILE};
    return box;
}

static bool draw_whole(CpuBackend *cpu, BinnedFrame *work, Image *image) {
    const Plan *plan = work->plan;
    if (!target_image_init(image, plan))
        return false;
    size_t end = next_whole_pass(plan, 0);
    int32_t *keys = end < plan->passes.count ? mem_alloc(image_area(image) * sizeof *keys) : NULL;
    Arena arena = {0};
    DensityFront *fronts =
        keys ? arena_hold(&arena, mem_zalloc(plan->passes.count * sizeof *fronts)) : NULL;
    RowRange rows = {.color = image->pixels, .distances = image->depth, .keys = keys};
    Target target = {
        .width = plan->width, .height = plan->height, .color = image->pixels, .keys = keys};
    bool ok = (fronts || end == plan->passes.count) &&
              draw_up_to(cpu, work, 0, end, rows, fronts, &arena);
    while (ok && end < plan->passes.count) {
        const Pass *pass = &plan->passes.items[end];
        target.front = fronts[end].colors;
        target.keyed = keyed_box(work);
        ok = pass->kind == PASS_LIQUID ? draw_liquid(cpu, work, pass, &target, image->depth)
             : pass->kind == PASS_SSAO
                 ? effects_apply(plan, pass, &target, cpu->pool)
                 : density_draw(&cpu->densities, plan, pass, &target, cpu->pool);
        size_t first = end + 1;
        end = next_whole_pass(plan, first);
        ok = ok && (first == plan->passes.count ||
                    draw_up_to(cpu, work, first, end, rows, fronts, &arena));
    }
    arena_finish(&arena);
    mem_release(keys);
    return ok && (plan->supersample == 1 || image_reduce(image, plan->supersample));
}

static bool draw_view(CpuBackend *cpu, const Plan *plan, DrawStats *stats) {
    if (!kinds_prepare(plan))
        return false;
    cpu->densities.shown = 0;
    BinnedFrame work = {
        .plan = plan, .shadow_maps = cpu->targets, .coarse = occlusion_prepass(plan, cpu->pool)};
    bool ok = work_bin(&work, cpu->pool);
    bool banded = plan->supersample > 1 && next_whole_pass(plan, 0) == plan->passes.count;
    ok = ok && (banded ? draw_in_bands : draw_whole)(cpu, &work, &cpu->targets[plan->target]);
    *stats = (DrawStats){.sprites = work_finish(&work) + cpu->densities.shown};
    mem_release(work.coarse.cells);
    return ok;
}

static bool cpu_submit(Backend *backend, const Plan *plan, RenderJob *job) {
    CpuBackend *cpu = (CpuBackend *)backend;
    bool ok = true;
    for (size_t i = 0; ok && i <= plan->target; i++)
        ok = draw_view(cpu, plan_for_target(plan, i), &job->stats);
    job->image = cpu->targets[plan->target];
    cpu->targets[plan->target] = (Image){0};
    for (size_t i = 0; i < MAX_VIEWS; i++)
        image_finish(&cpu->targets[i]);
    return ok && densities_read(&cpu->densities, plan, &job->image);
}

static void cpu_destroy(Backend *backend) {
    CpuBackend *cpu = (CpuBackend *)backend;
    densities_finish(&cpu->densities);
    thread_pool_destroy(cpu->pool);
    mem_release(cpu);
}

Backend *cpu_backend_create(int threads) {
    CpuBackend *cpu = mem_alloc(sizeof *cpu);
    ThreadPool *pool = cpu ? thread_pool_create(threads) : NULL;
    if (!pool) {
        mem_release(cpu);
        return NULL;
    }
    *cpu = (CpuBackend){.backend = {.submit = cpu_submit, .destroy = cpu_destroy}, .pool = pool};
    return &cpu->backend;
}

ThreadPool *cpu_backend_pool(Backend *cpu) {
    return cpu ? ((CpuBackend *)cpu)->pool : NULL;
}
