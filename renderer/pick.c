#include "renderer/pick.h"

#include "renderer/plan.h"
#include "renderer/primitives/quad/shade.h"

// Follows what drawing does to one pixel: spans come in drawing order.
typedef struct Search {
    const Plan *plan;
    int pixel[2];
    uint32_t pass;
    uint32_t depth; // the key of the nearest opaque sprite in this pass
    uint32_t top;   // the key that the best sprite of this pass is sorted by
    const Item *item;
    size_t index;
} Search;

static void try_quad(Search *search, const Quad *quad, size_t index) {
    const Item *item = quad->item;
    int x = search->pixel[0], y = search->pixel[1];
    if (x < quad->pixels.left || x > quad->pixels.right || y < quad->pixels.top ||
        y > quad->pixels.bottom)
        return;
    Look look = quad_look(quad);
    uint32_t own_key = depth_key(item, quad->z);
    Fragments f = fragments_locate(quad, look, item->tilted, floats_of((float)x),
                                   floats_of((float)y), (int32_t)own_key);
    uint32_t key = (uint32_t)f.key[0];
    if (!f.in_quad[0] || key > search->depth)
        return;
    if (item->now.sprites->style.pick == PICKING_PIXELS) {
        Sampler sampler = look == LOOK_TEXTURE ? sampler_for(quad) : (Sampler){0};
        uint32_t alpha =
            (uint32_t)colors_alpha(fragments_surface(quad, look, item->tilted, &f, &sampler))[0];
        bool dropped = item->blend == BLEND_OPAQUE && byte_product(alpha, quad->color >> 24) < 128;
        if (!f.in_shape[0] || alpha < 128 || dropped)
            return;
    }
    if (item->blend == BLEND_OPAQUE)
        search->depth = key;
    else if (own_key > search->top)
        return;
    else
        search->top = own_key;
    search->item = item;
    search->index = index;
}

// A quick test that spares most sprites their quad.
static bool may_cover(const Search *search, const Item *item, const Pose *pose, size_t i,
                      float spread) {
    const View *view = item->view;
    float zoom = (float)view->focal / (view->orthographic ? 1 : pose->z[i]);
    float reach = (pose->width[i] + pose->height[i]) * spread * (item->now.size_px ? 1 : zoom) + 2;
    return item->tilted ||
           (fabsf(pose->x[i] * zoom + (float)(view->center[0] - search->pixel[0])) <= reach &&
            fabsf(pose->y[i] * zoom + (float)(view->center[1] - search->pixel[1])) <= reach);
}

static void search_span(Search *search, const Span *span) {
    const Item *item = span->item;
    float spread = (float)quad_reach(&item->now.sprites->style, (double[]){1, 1});
    for (size_t row = 0; row < span->rows; row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        Pose pose;
        pose_whole(&pose, span, row, count);
        for (size_t i = 0; i < count; i++) {
            Quad quad;
            if (may_cover(search, item, &pose, i, spread) &&
                quad_make(&quad, item, &pose, i, search->plan->width, search->plan->height))
                try_quad(search, &quad, span->first + row + i);
        }
    }
}

bool frame_pick(const Frame *frame, double x, double y, Hit *hit) {
    *hit = (Hit){0};
    if (x < 0 || y < 0 || x >= frame->width || y >= frame->height)
        return true;
    Plan plan = {0};
    Search search = {.plan = &plan, .pixel = {(int)x, (int)y}, .pass = UINT32_MAX};
    bool ok = plan_build(&plan, &(Drawing){.frame = frame, .supersample = 1}, search.pixel);
    for (size_t i = 0; ok && i < plan.spans.count; i++) {
        const Span *span = &plan.spans.items[i];
        if (span->item->layer != search.pass)
            search.depth = search.top = KEY_CLEAR;
        search.pass = span->item->layer;
        if (span->item->now.sprites->style.pick != PICKING_NONE)
            search_span(&search, span);
    }
    if (search.item) {
        const Instant *now = &search.item->now;
        *hit = (Hit){{now->sprites, now->texture}, search.index, {0}};
        instant_positions(now, search.index, 1, &hit->position, NULL);
        instant_to_world(now, hit->position, hit->position);
    }
    plan_finish(&plan);
    return ok;
}
