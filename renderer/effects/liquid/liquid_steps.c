#include "renderer/effects/liquid/liquid_steps.h"

#include "renderer/primitives/kind.h"

#define GOLDEN_SHARE 0.6180339887

// In samples. No ball of the span is larger on the screen.
static double greatest_radius(const Span *span) {
    const Item *item = span->item;
    const View *view = item->view;
    const size_t block = span->first / BLOCK_ROWS;
    double size[3], center[3], half[3];
    block_size(&item->now, block, size);
    const double radius = size[1] / 2 * item->size_scale;
    if (item->now.size_px)
        return radius;
    if (view->orthographic)
        return radius * view->focal;
    Box places = block_box(&item->now, block, item->now.time),
        box = animated_box_to_world(&item->now, &places);
    box_split(&box, center, half);
    add3(center, view->origin, -1, center);
    double nearest = (dot3(center, view->axes[2]) - box_extent(half, view->axes[2])) / view->unit;
    return nearest > 0 ? radius * view->focal / nearest : INFINITY;
}

// Each ring is turned from the last, so that no direction stands out.
static void add_steps(LiquidSteps *steps, bool smooths, double longest) {
    for (int level = MOST_LIQUID_LEVELS - 1; level >= 0; level--) {
        const double stride = ldexp(level % 2 ? sqrt(2) : 1, level / 2);
        if (stride > longest)
            continue;
        LiquidStep *step = &steps->items[steps->count++];
        *step = (LiquidStep){.smooths = smooths, .stride = (float)stride};
        for (int i = 0; i < RING_PAIRS; i++) {
            const double angle = (level * GOLDEN_SHARE + i) * PI / RING_PAIRS;
            step->pairs[i][0] = (float)round(stride * cos(angle));
            step->pairs[i][1] = (float)round(stride * sin(angle));
        }
    }
}

void liquid_steps_init(LiquidSteps *steps, const Plan *plan, const Pass *pass) {
    double radius = plan->supersample;
    for (size_t i = pass->first_span; i < pass->end_span; i++)
        radius = fmax(radius, greatest_radius(&plan->spans.items[i]));
    radius = fmin(radius, LARGEST_CODED * (plan->height + 2 * plan_guard(plan))) *
             1.04; // a code rounds it
    steps->count = 0;
    add_steps(steps, false, fmax(SHORE_STRIDE * radius, BRIDGE_STRIDE * radius + 0.75));
    add_steps(steps, true, DEPTH_STRIDE * radius);
    for (int i = steps->count - 1, reach = 1; i >= 0; i--) {
        steps->items[i].later_reach = reach;
        reach += (int)(steps->items[i].stride + 0.5F);
    }
}

Plan liquid_guarded_plan(const Plan *plan) {
    Plan guarded = *plan;
    guarded.width += 2 * plan_guard(plan);
    guarded.height += 2 * plan_guard(plan);
    return guarded;
}
