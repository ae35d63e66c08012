#include "renderer/effects/density/field.h"

#include "renderer/effects/effects.h"
#include "renderer/frame/depth_key.h"
#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/object_bounds.h"

// So few are seen one by one, and a coarse level would show in their outlines.
enum { FEW_GLOWS = 16 };
// Flat sprites keep sharp edges until the wide ones cover the picture so many times over.
enum { SHARP_OVERDRAW = 32 };
enum { SAMPLED_ROWS = 8, SAMPLE_EVERY = 1024 };

void *field_alloc(Field *field, size_t size) {
    return arena_hold(&field->arena, mem_alloc(size));
}

Spreading span_spreading(const Field *field, const Span *span) {
    const Plan *plan = field->plan;
    const Item *item = span->item;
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
                           style->shape == SHAPE_GLOW ? field->levels_glows : field->levels_flats};
}

// The pixels of the picture that the wide ones among a span's sprites cover, from a sample of them.
static double wide_cover(Spreading spreading, const Span *span) {
    Pose pose;
    double cover = 0;
    for (size_t row = 0; row < span->rows; row += SAMPLE_EVERY) {
        const size_t among = MIN(span->rows - row, SAMPLE_EVERY), count = MIN(among, SAMPLED_ROWS);
        pose_place(&pose, span, row, count);
        pose_size_and_color(&pose, span, row, count);
        for (size_t i = 0; i < count; i++) {
            Splat splat = splat_make(spreading, floats_of(pose.x[i]), floats_of(pose.y[i]),
                                     floats_of(pose.z[i]), floats_of(pose.width[i]),
                                     floats_of(pose.height[i]), ONES, ZEROS);
            if (splat.shows[0] && pose.color[i] >> 24 && MIN(splat.a[0], splat.b[0]) > FLAT_WIDEST)
                cover += (double)among / (double)count *
                         fdimf(MIN(splat.right[0], spreading.width), MAX(splat.left[0], 0)) *
                         fdimf(MIN(splat.bottom[0], spreading.height), MAX(splat.top[0], 0));
        }
    }
    return cover;
}

static bool is_overdrawn(const Field *field) {
    double left = (double)SHARP_OVERDRAW * field->width * field->height;
    for (const Span *span = field->spans; span < field->spans + field->span_count && left >= 0;
         span++)
        if (span->item->now.sprites->style.shape != SHAPE_GLOW && !span_is_points(field, span))
            left -= wide_cover(span_spreading(field, span), span);
    return left < 0;
}

void field_init(Field *field, const Plan *plan, const Pass *pass) {
    const Span *spans = plan->spans.items + pass->first_span;
    *field = (Field){.plan = plan,
                     .pass = pass,
                     .item = spans->item,
                     .spans = spans,
                     .span_count = pass->end_span - pass->first_span,

                     .mean = density_is_mean(spans->item->now.sprites),
                     .categorical = spans->item->own_colors,
                     .width = plan->frame->width,
                     .height = plan->frame->height};
    size_t glows = 0;
    for (Pass part = {0}; pass_next_object(plan, pass, &part);) {
        const Sprites *sprites = plan->spans.items[part.first_span].item->now.sprites;
        field->rows += sprites->count;
        field->repeats |= style_repeats(&sprites->style);
        glows += sprites->style.shape == SHAPE_GLOW ? sprites->count : 0;
    }
    field->levels_glows = glows > FEW_GLOWS;
    field->levels_flats = is_overdrawn(field);
    field->level_count = field->levels_glows || field->levels_flats ? FIELD_LEVELS : 1;
    for (int level = 0; level < field->level_count; level++) {
        Plane *plane = &field->planes[level];
        plane->width = ((field->width - 1) >> level) + 3;
        plane->height = ((field->height - 1) >> level) + 3;
        plane->pitch = (size_t)(plane->width + plane->width % 2) + MAX_SIMD_WIDTH;
        plane->moment_count = field->categorical ? COLOR_MOMENTS : field->mean;
        plane->first_band = field->band_count;
        field->band_count += plane_bands(plane);
    }
}

bool field_alloc_planes(Field *field, int count, bool sparse) {
    for (Plane *plane = field->planes; plane < field->planes + count; plane++) {
        const size_t area = plane->pitch * (size_t)plane->height;
        plane->weights = field_alloc(field, area * sizeof(double));
        for (int i = 0; i < plane->moment_count; i++)
            if (!(plane->moments[i] = field_alloc(field, area * sizeof(double))))
                return false;
        plane->touched = sparse ? arena_alloc(&field->arena, (area / 64 + 1) * 8) : NULL;
        if (!plane->weights || (sparse && !plane->touched))
            return false;
    }
    return true;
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
    return CLAMP(side * side / view->stretch, 1e-300, 1e300);
}

bool span_is_points(const Field *field, const Span *span) {
    const AnimatedObject *now = &span->item->now;
    const Spreading spreading = span_spreading(field, span);
    double nearest = spreading.perspective > 0 ? span_depths(span).min : 1;
    double per_size = spreading.size_px > 0 ? spreading.size_px : spreading.focal / nearest;
    double side = MAX(now->size[0], now->size[1]) * span->item->size_scale * per_size;
    bool centred = spreading.shift_x == 0 && spreading.shift_y == 0;
    return centred && !sprites_has(now->sprites, COLUMN_SIZE) &&
           (side == 0 || (per_size > 0 && side < 0.999 * TINY_SIDE));
}

bool span_is_counted(const Field *field, const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    return !sprites_have_values(sprites) && !sprites_has(sprites, COLUMN_WEIGHT) &&
           sprites->style.weight == field->item->now.sprites->style.weight &&
           span_is_points(field, span);
}

uint32_t density_key(const Plan *plan, const Pass *pass) {
    Range all = {INFINITY, -INFINITY};
    for (size_t i = pass->first_span; i < pass->end_span; i++) {
        Range depths = span_depths(&plan->spans.items[i]);
        all = (Range){MIN(depths.min, all.min), MAX(depths.max, all.max)};
    }
    const Item *item = plan->spans.items[pass->first_span].item;
    bool screen = item->now.sprites->style.space == SPACE_SCREEN;
    double depth = screen ? 0 : target_depth(item->view, &plan->frame->camera);
    return depth_key(item, (float)CLAMP(depth, all.min, all.max));
}
