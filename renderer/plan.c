#include "renderer/plan.h"

#include <stdlib.h>

enum { MAX_RANK_BITS = 14 };

static int compare_layers(const Sprites *a, const Sprites *b) {
    if (a->style.layer != b->style.layer)
        return a->style.layer < b->style.layer ? -1 : 1;
    return a->style.space - b->style.space;
}

static int compare_objects(const void *left, const void *right) {
    const Sprites *a = ((const Object *)left)->sprites, *b = ((const Object *)right)->sprites;
    int order = compare_layers(a, b);
    return order ? order : (a->serial > b->serial) - (a->serial < b->serial);
}

static void init_item(Item *item, const Plan *plan, Object object) {
    const Style *style = &object.sprites->style;
    const View *view = style->space == SPACE_SCREEN ? &plan->screen : &plan->world;
    Instant *now = &item->now;
    instant_init(now, object, plan->frame->time);
    item->view = view;
    item->blend = instant_blend(now);
    item->tint = instant_tint(now);
    item->supersample = plan->supersample;
    item->tilted = style->billboard != BILLBOARD_SCREEN;
    item->size_scale = now->size_px ? plan->supersample : fabs(now->scale) / view->unit;
    double right[3], up[3];
    view_quad_axes(view, now, right, up);
    for (int i = 0; i < 3; i++) {
        item->right[i] = (float)dot3(view->axes[i], right);
        item->up[i] = (float)dot3(view->axes[i], up);
        for (int j = 0; j < 3; j++)
            item->matrix[i][j] =
                (float)(dot3(view->axes[i], now->axes[j]) * now->scale / view->unit);
    }
}

static Span make_span(const Item *item, size_t block) {
    const Instant *now = &item->now;
    const Sprites *sprites = now->sprites;
    Span span = {item, block * BLOCK_ROWS, (uint32_t)block_rows(sprites->count, block), {0}, {0}};
    Box box = block_box(now, block, now->time);
    const Chunk *chunk = sprites->blocks[block].chunks[COLUMN_POSITION];
    double away[3], offset[3];
    add3(item->view->origin, now->position, -1, away);
    scale3(away, -1, offset);
    for (int i = 0; i < 3; i++) {
        double pivot = dot3(now->axes[i], away) / now->scale;
        // Where all rows agree, the offset alone places them. That keeps equal depths equal,
        // however each object came by its own.
        if (box.min[i] == box.max[i] || !(fabs(pivot) < 1e37))
            pivot = box.min[i];
        else if (chunk && chunk->type == CHUNK_F4)
            pivot = (float)pivot;
        span.pivot[i] = pivot;
        add3(offset, now->axes[i], pivot * now->scale, offset);
    }
    for (int i = 0; i < 3; i++)
        span.offset[i] = (float)(dot3(item->view->axes[i], offset) / item->view->unit);
    return span;
}

static bool add_spans(Plan *plan, const Item *item, const int *only) {
    Frustum frustum = {item->view, 0, 0, plan->width, plan->height};
    if (only)
        frustum = (Frustum){item->view, only[0], only[1], only[0] + 1, only[1] + 1};
    for (size_t block = 0; block < blocks_for(item->now.sprites->count); block++) {
        Bounds bounds = block_bounds(&item->now, block);
        bounds.pixels *= plan->supersample;
        if (!frustum_meets(&frustum, &bounds))
            continue;
        if (!VECTOR_PUSH(&plan->spans, make_span(item, block)))
            return false;
        plan->rows += plan->spans.items[plan->spans.count - 1].rows;
    }
    return true;
}

// Ranks items that are in the order of their creation, and returns the mask of the bits used.
static uint32_t rank_items(Item *items, size_t count) {
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        last += i && items->view->orthographic && items[i].blend == BLEND_OPAQUE &&
                items[i - 1].blend != BLEND_OPAQUE;
        items[i].rank = last;
    }
    int bits = last ? 32 - __builtin_clz(last) : 0, dropped = MAX(0, bits - MAX_RANK_BITS);
    uint32_t mask = (1U << (bits - dropped)) - 1;
    for (size_t i = 0; i < count; i++) {
        items[i].rank = (last - items[i].rank) >> dropped;
        items[i].rank_mask = mask;
    }
    return mask;
}

static bool add_layer(Plan *plan, const Object *objects, size_t count, const int *only) {
    Item *items = plan->items.items + plan->items.count;
    plan->items.count += count;
    for (size_t i = 0; i < count; i++) {
        init_item(&items[i], plan, objects[i]);
        items[i].layer = (uint32_t)plan->layers.count;
    }
    Layer *layer = &plan->layers.items[plan->layers.count++];
    *layer = (Layer){items->view, items->view == &plan->screen, rank_items(items, count)};
    for (Blend blend = BLEND_OPAQUE; blend <= BLEND_ADDITIVE; blend++) {
        Pass pass = {blend == BLEND_OPAQUE  ? PASS_OPAQUE
                     : blend == BLEND_ALPHA ? PASS_ALPHA
                                            : PASS_ADDITIVE,
                     layer, plan->spans.count, 0};
        for (size_t i = 0; i < count; i++)
            if (items[i].blend == blend && !add_spans(plan, &items[i], only))
                return false;
        pass.end_span = plan->spans.count;
        if (pass.end_span > pass.first_span && !VECTOR_PUSH(&plan->passes, pass))
            return false;
    }
    return true;
}

// An orthographic picture is the same from any distance. So where all sprites lie at one great
// depth, the origin moves there, and floats can still tell their depths apart.
static void approach_sprites(View *view, const Frame *frame) {
    Range depths = {INFINITY, -INFINITY};
    for (size_t i = 0; i < frame->objects.count; i++) {
        Instant now;
        instant_init(&now, frame->objects.items[i], frame->time);
        if (now.sprites->style.space == SPACE_SCREEN || !now.sprites->id)
            continue;
        now.size_px = true; // leaves the quads out of the boxes
        for (size_t block = 0; block < blocks_for(now.sprites->count); block++) {
            Box box = block_bounds(&now, block).box;
            if (box_empty(&box))
                continue;
            double center[3], half[3];
            box_split(&box, center, half);
            add3(center, view->origin, -1, center);
            double depth = dot3(center, view->axes[2]), extent = box_extent(half, view->axes[2]);
            depths = (Range){MIN(depths.min, depth - extent), MAX(depths.max, depth + extent)};
            if (!(fabs(depths.min) > MAX(view->unit, 1024 * (depths.max - depths.min))))
                return;
        }
    }
    if (depths.min > depths.max)
        return;
    add3(view->origin, view->axes[2], depths.min, view->origin);
    view->eye_depth += depths.min;
}

bool plan_build(Plan *plan, const Drawing *drawing, const int *only) {
    const Frame *frame = drawing->frame;
    const int supersample = drawing->supersample;
    plan->drawing = *drawing;
    size_t count = frame->objects.count;
    Camera screen = camera_of_screen(frame->width, frame->height);
    plan->frame = frame;
    plan->supersample = supersample;
    plan->width = frame->width * supersample;
    plan->height = frame->height * supersample;
    plan->layers.count = plan->passes.count = plan->items.count = plan->spans.count = plan->rows =
        0;
    view_init(&plan->world, &frame->camera, plan->width, plan->height);
    if (plan->world.orthographic)
        approach_sprites(&plan->world, frame);
    view_init(&plan->screen, &screen, plan->width, plan->height);

    Object *objects = mem_copy(frame->objects.items, count * sizeof(Object));
    bool ok =
        objects && VECTOR_RESERVE(&plan->items, count) && VECTOR_RESERVE(&plan->layers, count);
    if (ok)
        qsort(objects, count, sizeof(Object), compare_objects);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && !compare_layers(objects[first].sprites, objects[end].sprites))
            end++;
        ok = add_layer(plan, objects + first, end - first, only);
    }
    mem_release(objects);
    return ok;
}

void plan_finish(Plan *plan) {
    VECTOR_FINISH(&plan->layers);
    VECTOR_FINISH(&plan->passes);
    VECTOR_FINISH(&plan->items);
    VECTOR_FINISH(&plan->spans);
}
