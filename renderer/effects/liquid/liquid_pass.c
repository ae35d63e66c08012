#include "renderer/effects/liquid/liquid_stages.h"

// What holds all the balls, cut at a distance from the picture. No step adds to it.
static TargetRect extent_within(const LiquidPass *liquid, size_t bands, int reach) {
    TargetRect all = liquid->extents[0];
    for (const TargetRect *own = liquid->extents; own < liquid->extents + bands; own++)
        all = (TargetRect){MIN(all.left, own->left), MIN(all.top, own->top),
                           MAX(all.right, own->right), MAX(all.bottom, own->bottom)};
    const int margin = liquid->guard - reach;
    return (TargetRect){MAX(all.left, margin), MAX(all.top, margin),
                        MIN(all.right, liquid->width - margin),
                        MIN(all.bottom, liquid->height - margin)};
}

static void run_stages(LiquidPass *liquid, const Plan *plan, const Pass *pass, size_t bands,
                       ThreadPool *pool) {
    LiquidSteps steps;
    liquid_steps_init(&steps, plan, pass);
    thread_pool_run(pool, bands, KERNEL_CHOSEN(liquid_load), liquid);
    for (int i = 0; i < steps.count && !drawing_cancelled(&plan->drawing); i++) {
        const LiquidImage spare = liquid->from;
        liquid->step = &steps.items[i];
        liquid->extent = extent_within(liquid, bands, liquid->step->later_reach);
        thread_pool_run(pool, bands, KERNEL_CHOSEN(liquid_filter), liquid);
        liquid->from = liquid->to;
        liquid->to = spare;
    }
    liquid->extent = extent_within(liquid, bands, 0);
    thread_pool_run(pool, bands, KERNEL_CHOSEN(liquid_shade), liquid);
}

bool liquid_draw(const Plan *plan, const Pass *pass, Target *balls, Target *target,
                 float *distances, const Image *shadow_maps, ThreadPool *pool) {
    const size_t area = (size_t)balls->width * (size_t)balls->height;
    const size_t bands = (size_t)(balls->height + LIQUID_BAND - 1) / LIQUID_BAND;
    const LiquidImage spare = {mem_alloc(area * sizeof(float)), mem_alloc(area * sizeof(int32_t))};
    LiquidPass liquid = {.item = plan->spans.items[pass->end_span - 1].item,
                         .plan = plan,
                         .shadow_maps = shadow_maps,
                         .layer = pass->layer,
                         .width = balls->width,
                         .height = balls->height,
                         .guard = plan_guard(plan),
                         .target = target,
                         .from = {(float *)balls->keys, (int32_t *)balls->color},
                         .to = spare,
                         .extents = mem_alloc(bands * sizeof(TargetRect))};
    liquid.distances = distances;
    const bool ok = spare.depths && spare.colors && liquid.extents;
    if (ok)
        run_stages(&liquid, plan, pass, bands, pool);
    mem_release(spare.depths);
    mem_release(spare.colors);
    mem_release(liquid.extents);
    return ok && !drawing_cancelled(&plan->drawing);
}
