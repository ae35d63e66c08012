#include "renderer/effects/density/field.h"

#include "renderer/frame/depth_key.h"

// So few are seen one by one, and a coarse level would show in their outlines.
enum { FEW_GLOWS = 16 };

void *field_alloc(Field *field, size_t size) {
    return arena_hold(&field->arena, mem_alloc(size));
}

static Spreading spreading_of(const Plan *plan, const Item *item) {
    const Style *style = &item->now.sprites->style;
    float size_px = item->now.size_px ? 1.0F / (float)plan->supersample : 0;
    bool sized = style->size_count || sprites_has(item->now.sprites, COLUMN_SIZE);
    if (!sized && style->shape != SHAPE_GLOW) // then they are points
        size_px = 1e-20F;
    return (Spreading){.focal = (float)(item->view->focal / plan->supersample),
                       .width = (float)plan->frame->width,
                       .height = (float)plan->frame->height,
                       .perspective = !item->view->orthographic,
                       .size_px = size_px,
                       .shift_x = 1 - 2 * (float)style->anchor[0],
                       .shift_y = 1 - 2 * (float)style->anchor[1],
                       .glow = style->shape == SHAPE_GLOW,
                       .square = style->shape == SHAPE_SQUARE,
                       .levelled =
                           style->shape == SHAPE_GLOW && item->now.sprites->count > FEW_GLOWS};
}

bool field_init(Field *field, const Plan *plan, const Pass *pass) {
    const Span *spans = plan->spans.items + pass->first_span;
    const bool mean = sprites_have_values(spans->item->now.sprites);
    *field = (Field){.drawing = &plan->drawing,
                     .item = spans->item,
                     .spans = spans,
                     .span_count = pass->end_span - pass->first_span,
                     .spreading = spreading_of(plan, spans->item),
                     .width = plan->frame->width,
                     .height = plan->frame->height};
    field->level_count = field->spreading.levelled ? FIELD_LEVELS : 1;
    for (int level = 0; level < field->level_count; level++) {
        Plane *plane = &field->planes[level];
        plane->width = ((field->width - 1) >> level) + 3;
        plane->height = ((field->height - 1) >> level) + 3;
        plane->pitch = (size_t)plane->width + MAX_SIMD_WIDTH;
        plane->first_band = field->band_count;
        field->band_count += plane_bands(plane);
        size_t size = plane->pitch * (size_t)plane->height * sizeof(double);
        plane->weights = field_alloc(field, size);
        plane->moments = mean ? field_alloc(field, size) : NULL;
        if (!plane->weights || (mean && !plane->moments))
            return false;
    }
    return true;
}

void field_finish(Field *field) {
    arena_finish(&field->arena);
}

static double target_depth(const View *view, const Camera *camera) {
    double target[3];
    if (camera->has_rect)
        return 0;
    view_from_world(view, camera->target, target);
    return target[2];
}

double field_pixel_area(const Plan *plan, const Sprites *sprites) {
    const View *view = sprites->style.space == SPACE_SCREEN ? &plan->screen : &plan->world;
    double depth = view->orthographic ? 1 : target_depth(view, &plan->frame->camera);
    double side = view->unit * depth / view->focal * plan->supersample;
    return CLAMP(side * side, 1e-300, 1e300);
}

// The depths in view space that its positions lie between.
static Range span_depths(const Span *span) {
    const AnimatedObject *now = &span->item->now;
    Box box = block_box(now, span->first / BLOCK_ROWS, now->time);
    Range depths = {span->offset[2], span->offset[2]};
    for (int i = 0; i < 3; i++) {
        double low = (box.min[i] - span->pivot[i]) * span->item->matrix[2][i];
        double high = (box.max[i] - span->pivot[i]) * span->item->matrix[2][i];
        depths = (Range){depths.min + MIN(low, high), depths.max + MAX(low, high)};
    }
    return depths;
}

bool span_is_points(const Field *field, const Span *span) {
    const AnimatedObject *now = &span->item->now;
    const Spreading *spreading = &field->spreading;
    double nearest = spreading->perspective > 0 ? span_depths(span).min : 1;
    double per_size = spreading->size_px > 0 ? spreading->size_px : spreading->focal / nearest;
    double side = MAX(now->size[0], now->size[1]) * span->item->size_scale * per_size;
    bool centred = spreading->shift_x == 0 && spreading->shift_y == 0;
    return centred && !sprites_has(now->sprites, COLUMN_SIZE) &&
           (side == 0 || (per_size > 0 && side < 0.999 * TINY_SIDE));
}

bool span_is_counted(const Field *field, const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    return !sprites_have_values(sprites) && !sprites_has(sprites, COLUMN_WEIGHT) &&
           span_is_points(field, span);
}

uint32_t field_key(const Field *field) {
    Range all = {INFINITY, -INFINITY};
    for (size_t i = 0; i < field->span_count; i++) {
        Range depths = span_depths(&field->spans[i]);
        all = (Range){MIN(depths.min, all.min), MAX(depths.max, all.max)};
    }
    const Item *item = field->item;
    bool screen = item->now.sprites->style.space == SPACE_SCREEN;
    double depth = screen ? 0 : target_depth(item->view, &field->drawing->frame->camera);
    return depth_key(item, (float)CLAMP(depth, all.min, all.max));
}
