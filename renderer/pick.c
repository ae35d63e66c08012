#include "renderer/pick.h"

#include "base/color.h"
#include "renderer/culling/row_culler.h"
#include "renderer/effects/liquid/liquid_pick.h"
#include "renderer/planner.h"
#include "renderer/primitives/kind.h"

// Follows what drawing does to one pixel: spans come in drawing order.
typedef struct Search {
    int x, y;
    uint32_t depth; // the key of the nearest solid pixel in this layer
    // If the best one of this layer is blended: the key that it is sorted by, and its pixel's.
    uint32_t top, top_depth;
    bool top_peeled;
    bool overtaken; // a solid pixel has since hidden it, so one that it covered may be the best
    const Item *item;
    size_t element, row;
    NearBalls near_balls; // of the present liquid pass
} Search;

static bool setup_holds(const PrimitiveSetup *setups, size_t i, int x, int y) {
    return setups->shown[i] && x >= setups->left[i] && x <= setups->right[i] &&
           y >= setups->top[i] && y <= setups->bottom[i];
}

static void try_setup(Search *search, const Span *span, const PrimitiveSetup *setups, size_t i,
                      size_t element) {
    const Item *item = span->item;
    const Kernels *kernels = item->kind->kernels();
    const uint32_t own_key = (uint32_t)setups->key[i];
    int32_t footprint[MOST_WORDS];
    const uint32_t color = (uint32_t)setups->words[WORD(FootprintHeader, color)][i];
    PickSample pick_sample = {.in_bounds = true, .key = own_key, .alpha = 255};
    if (setups->stamp[i] && item->part != PART_FACES) { // a face must find its nearest row
        pick_sample.in_shape = setups->stamp[i] >> ((search->y - setups->top[i]) * STAMP +
                                                    search->x - setups->left[i]) &
                               1;
        pick_sample.solid = pick_sample.in_shape && color_is_solid(color);
    } else {
        setup_footprint(setups, i, kernels->words(item), footprint);
        pick_sample = kernels->pick_sample(item, footprint, search->x, search->y);
    }
    if (!pick_sample.in_bounds || pick_sample.key > search->depth)
        return;
    if (item->now.sprites->style.pick == PICKING_PIXELS) {
        bool dropped =
            item->blend == BLEND_OPAQUE && byte_product(pick_sample.alpha, color >> 24) < 128;
        if (!pick_sample.in_shape || pick_sample.alpha < 128 || dropped)
            return;
    }
    if (item->blend == BLEND_OPAQUE || (item->blend == BLEND_ALPHA && pick_sample.solid)) {
        search->depth = pick_sample.key;
        if (search->top_depth < pick_sample.key)
            return;
        search->overtaken |= search->top != KEY_CLEAR;
        search->top = search->top_depth = KEY_CLEAR;
    } else if (item->peeled || search->top_peeled ? pick_sample.key <= search->top_depth
                                                  : own_key <= search->top) {
        search->top_peeled = item->peeled;
        search->top = own_key;
        search->top_depth = pick_sample.key;
    } else {
        return;
    }
    search->item = item;
    search->element = element;
    search->row = item->kind->row ? item->kind->row(item, element, pick_sample.along) : element;
}

static void search_span(Search *search, const Span *span) {
    PrimitiveSetup setups;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->setup(&setups, span, first, count);
        for (size_t i = 0; i < count; i++)
            if (setup_holds(&setups, i, search->x, search->y))
                try_setup(search, span, &setups, i, span->first + first + i);
        for (size_t i = 0; item_is_liquid(span->item) && i < count; i++)
            if (setups.shown[i])
                near_balls_add(&search->near_balls, span->item, span->first + first + i, &setups, i,
                               search->x, search->y);
    }
}

// A liquid may cover a pixel that none of its balls does.
static void try_bridge(Search *search) {
    const NearBall *ball = near_balls_bridge(&search->near_balls);
    if (ball && ball->key < search->depth) {
        search->depth = ball->key;
        search->item = ball->item;
        search->row = ball->row;
    }
    search->near_balls = (NearBalls){0};
}

// False once cancelled.
static bool search_pass(Search *search, const Plan *plan, const Pass *pass) {
    search->overtaken = false;
    for (size_t i = pass->first_span; i < pass->end_span; i++) {
        const Span *span = &plan->spans.items[i];
        if (span->item->now.sprites->style.pick != PICKING_NONE)
            search_span(search, span);
        if (drawing_cancelled(&plan->drawing))
            return false;
    }
    if (pass->kind == PASS_LIQUID)
        try_bridge(search);
    return true;
}

bool frame_pick(const Frame *frame, double x, double y, const atomic_bool *cancelled, Hit *hit) {
    *hit = (Hit){0};
    const Frame plot = frame_plot(frame);
    x -= frame->margins.left;
    y -= frame->margins.top;
    if (x < 0 || y < 0 || x >= plot.width || y >= plot.height)
        return true;
    const Drawing drawing = {.frame = &plot, .supersample = 1, .cancelled = cancelled};
    Plan plan = {0};
    Search search = {.x = (int)x, .y = (int)y};
    RowCuller culler = {0};
    const int pixel[] = {search.x, search.y};
    bool ok = plan_build(&plan, &drawing, pixel);
    if (ok) {
        cull_rows(&culler, &plan, pixel);
        ok = kinds_prepare(&plan);
    }
    for (size_t i = 0; ok && i < plan.passes.count; i++) {
        const Pass *pass = &plan.passes.items[i];
        if (!i || pass->layer != pass[-1].layer)
            search.depth = search.top = search.top_depth = KEY_CLEAR;
        ok = search_pass(&search, &plan, pass);
        if (ok && search.overtaken && pass->solids == SOLIDS_CROSSING) {
            search.top = search.top_depth = KEY_CLEAR;
            ok = search_pass(&search, &plan, pass);
        }
    }
    if (ok && search.item) {
        AnimatedObject whole = search.item->now, *now = &whole;
        whole.sprites = culled_source(&culler, search.item, &search.row);
        *hit = (Hit){.object = {now->sprites, now->texture},
                     .index = search.row,
                     .on_face = search.item->part == PART_FACES,
                     .face = search.element};
        animated_positions(now, search.row, 1, &hit->position, NULL);
        animated_to_world(now, hit->position, hit->position);
    }
    row_culler_finish(&culler);
    plan_finish(&plan);
    return ok;
}
