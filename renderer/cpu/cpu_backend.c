// The cpu back end. It bins each view once, and then runs its passes: those that need only their
// own tile together, and between them those that need the whole picture.
#include "renderer/cpu/occlusion_prepass.h"
#include "renderer/cpu/task_dispatch.h"
#include "renderer/effects/effects.h"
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
                       (RowRange){band.pixels, band.depth, NULL, top}, top + band.height) &&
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
    Target balls = {plan.width, plan.height, mem_alloc(size), mem_alloc(size)};
    BinnedFrame work = {.plan = &plan, .coarse = occlusion_prepass(&plan, cpu->pool)};
    bool ok = balls.color && balls.keys && work_bin(&work, cpu->pool) &&
              work_draw(&work, cpu->pool, 0, 1, (RowRange){balls.color, NULL, balls.keys, 0},
                        plan.height);
    whole->drawn += work_finish(&work);
    mem_release(work.coarse.cells);
    ok = ok && liquid_draw(whole->plan, pass, &balls, target, distances, cpu->targets, cpu->pool);
    mem_release(balls.color);
    mem_release(balls.keys);
    return ok;
}

static bool draw_whole(CpuBackend *cpu, BinnedFrame *work, Image *image) {
    const Plan *plan = work->plan;
    if (!target_image_init(image, plan))
        return false;
    size_t end = next_whole_pass(plan, 0);
    int32_t *keys = end < plan->passes.count ? mem_alloc(image_area(image) * sizeof *keys) : NULL;
    RowRange rows = {image->pixels, image->depth, keys, 0};
    Target target = {plan->width, plan->height, image->pixels, keys};
    bool ok = (keys || end == plan->passes.count) &&
              work_draw(work, cpu->pool, 0, end, rows, plan->height);
    while (ok && end < plan->passes.count) {
        const Pass *pass = &plan->passes.items[end];
        ok = pass->kind == PASS_LIQUID ? draw_liquid(cpu, work, pass, &target, image->depth)
             : pass->kind == PASS_SSAO
                 ? effects_apply(plan, pass, &target, cpu->pool)
                 : density_draw(&cpu->densities, plan, pass, &target, cpu->pool);
        size_t first = end + 1;
        end = next_whole_pass(plan, first);
        ok = ok && (first == plan->passes.count ||
                    work_draw(work, cpu->pool, first, end, rows, plan->height));
    }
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

static void release_targets(CpuBackend *cpu) {
    for (size_t i = 0; i < MAX_VIEWS; i++)
        image_finish(&cpu->targets[i]);
}

static bool cpu_submit(Backend *backend, const Plan *plan, RenderJob *job) {
    CpuBackend *cpu = (CpuBackend *)backend;
    bool ok = true;
    for (size_t i = 0; ok && i <= plan->target; i++)
        ok = draw_view(cpu, plan_for_target(plan, i), &job->stats);
    job->image = cpu->targets[plan->target];
    cpu->targets[plan->target] = (Image){0};
    release_targets(cpu);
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
