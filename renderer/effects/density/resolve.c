#include "renderer/effects/density/resolve.h"

#include "base/color.h"
#include "renderer/effects/density/auto_range.h"

#include <float.h>

enum { SPARE_RANGES = 64 }; // held beyond those that one frame can use

static bool is_about(const HeldRange *held, const Sprites *sprites) {
    return held->shown.serial == sprites->serial &&
           held->shown.mean == sprites_have_values(sprites) &&
           held->logarithmic == (sprites->style.norm == NORM_LOG);
}

static bool holds(const HeldRange *held, const Plan *plan, const Sprites *sprites) {
    return is_about(held, sprites) && held->width == plan->frame->width &&
           held->height == plan->frame->height && held->live == plan->drawing.live;
}

// Makes the object's entry the most recent. A sample's takes the range last shown at any size. One
// that is new, or is not live, has a range of NaN. NULL when memory runs out.
static HeldRange *hold_range(Densities *state, const Plan *plan, const Sprites *sprites) {
    HeldRange entry = {{sprites->serial, {NAN, NAN}, sprites_have_values(sprites)},
                       plan->frame->width,
                       plan->frame->height,
                       sprites->style.norm == NORM_LOG,
                       plan->drawing.live};
    size_t count = state->held.count, kept = 0;
    if (!DYN_ARRAY_RESERVE(&state->held, count + 1))
        return NULL;
    HeldRange *held = state->held.items;
    for (size_t i = count > plan->passes.count + SPARE_RANGES; i < count; i++) {
        bool same = holds(&held[i], plan, sprites);
        if (plan->frame->sampled ? is_about(&held[i], sprites) : same && entry.live)
            entry.shown = held[i].shown;
        if (!same)
            held[kept++] = held[i];
    }
    held[kept] = entry;
    state->held.count = kept + 1;
    return &held[kept];
}

// `unit` takes the resolve's values to the field's units.
static void choose_range(Resolve *resolve, double shown[2], double unit) {
    const Style *style = &resolve->field->item->now.sprites->style;
    double wanted[2];
    range_of_picture(resolve, wanted);
    for (int i = 0; i < 2; i++)
        wanted[i] *= unit;
    // A sample's faintest pixels are brighter than the whole's, which would make the picture blink.
    if (!resolve->field->drawing->frame->sampled || isnan(shown[0]))
        range_follow(shown, wanted, resolve->logarithmic);
    for (int i = 0; i < 2; i++) {
        if (style->has_range && (style->range[i] > 0 || !resolve->logarithmic))
            shown[i] = style->range[i];
        resolve->range[i] = shown[i] / unit;
    }
}

// The colormap as it is laid on, followed by a clear colour and those of under and over.
static bool make_colors(Resolve *resolve, Field *field) {
    const AnimatedObject *now = &field->item->now;
    const uint32_t *given = style_colormap(&now->sprites->style, &resolve->color_count);
    uint32_t *colors =
        arena_alloc(&field->arena, (resolve->color_count + EXTREME_COUNT) * sizeof *colors);
    uint32_t tint = color_byte(now->opacity) << 24 | ~COLOR_ALPHA;
    for (size_t i = 0; colors && i < resolve->color_count; i++)
        colors[i] = color_premultiply(color_product(given[i], tint));
    const List *list = now->sprites->style.colors;
    resolve->has_extremes = list && list->given_extremes;
    for (int i = EXTREME_UNDER; colors && resolve->has_extremes && i < EXTREME_COUNT; i++)
        colors[resolve->color_count + (size_t)i] =
            color_premultiply(color_product(list->extremes[i], tint));
    resolve->colors = colors;
    return colors;
}

static bool needs_doubles(const Field *field, const double *values, double unit) {
    for (int row = 0; row < field->height; row++)
        for (size_t x = 0; x < (size_t)field->width; x++) {
            double size = fabs(values[field_row(field, row) + x] * unit);
            if (size > FLT_MAX || (size > 0 && size < FLT_MIN))
                return true;
        }
    return false;
}

// It has no numbers when memory runs out.
static PixelNumbers export_plane(const Field *field, const double *values, double unit) {
    const bool doubles = needs_doubles(field, values, unit);
    const size_t width = (size_t)field->width, size = doubles ? sizeof(double) : sizeof(float);
    void *numbers = mem_alloc(width * (size_t)field->height * size);
    for (int row = 0; numbers && row < field->height; row++)
        for (size_t x = 0, to = (size_t)row * width; x < width; x++, to++) {
            double value = values[field_row(field, row) + x] * unit;
            if (doubles)
                ((double *)numbers)[to] = value;
            else
                ((float *)numbers)[to] = (float)value;
        }
    return (PixelNumbers){numbers, doubles};
}

// A sample's object is another block, with the same serial.
static bool is_wanted(const Plan *plan, const Sprites *sprites) {
    return plan->drawing.field && plan->drawing.field->serial == sprites->serial;
}

static void drop_field(Densities *state) {
    mem_release(state->field.numbers);
    mem_release(state->weights.numbers);
    state->field = state->weights = (PixelNumbers){0};
}

static bool keep_field(Densities *state, const Field *field, double per_area) {
    const Plane *plane = field->planes;
    drop_field(state);
    PixelNumbers weights = export_plane(field, plane->weights, per_area);
    state->weights = plane->moments ? weights : (PixelNumbers){0};
    state->field = plane->moments ? export_plane(field, plane->moments, 1) : weights;
    return weights.numbers && state->field.numbers;
}

bool field_resolve(Field *field, Densities *state, const Plan *plan, Target *target,
                   ThreadPool *pool) {
    const Sprites *sprites = field->item->now.sprites;
    const Plane *plane = field->planes;
    const double per_area = 1 / field_pixel_area(plan, sprites);
    Resolve resolve = {.field = field,
                       .values = plane->moments ? plane->moments : plane->weights,
                       .logarithmic = sprites->style.norm == NORM_LOG,
                       .extremes = field_alloc(field, (size_t)field->height * sizeof(RowExtremes)),
                       .key = target->keys ? field_key(field) : 0,
                       .target = target};
    HeldRange *held = hold_range(state, plan, sprites);
    if (!held || !resolve.extremes || !make_colors(&resolve, field))
        return false;
    for (resolve.level = field->level_count - 1; resolve.level > 0; resolve.level--)
        thread_pool_run(pool, (size_t)plane_bands(&field->planes[resolve.level - 1]),
                        KERNEL_CHOSEN(resolve_enlarge), &resolve);
    thread_pool_run(pool, (size_t)plane_bands(plane), KERNEL_CHOSEN(resolve_measure), &resolve);
    choose_range(&resolve, held->shown.range, plane->moments ? 1 : per_area);
    thread_pool_run(pool, (size_t)plane_bands(plane), KERNEL_CHOSEN(resolve_color), &resolve);
    return !is_wanted(plan, sprites) || keep_field(state, field, per_area);
}

// That of an object with nothing in view.
static bool empty_field(Fields *fields, const Plan *plan) {
    size_t area = (size_t)plan->frame->width * (size_t)plan->frame->height;
    float *floats = fields->field.numbers = mem_zalloc(area * sizeof(float));
    if (!floats || !sprites_have_values(plan->drawing.field))
        return floats;
    for (size_t i = 0; i < area; i++)
        floats[i] = NAN;
    fields->weights.numbers = mem_zalloc(area * sizeof(float));
    return fields->weights.numbers;
}

bool densities_read(Densities *state, const Plan *plan, Image *image) {
    Fields *fields = &image->fields;
    size_t count = 0;
    for (size_t i = 0; i < plan->passes.count; i++) {
        const Pass *pass = &plan->passes.items[i];
        if (pass->kind != PASS_DENSITY)
            continue;
        count++;
        if (is_wanted(plan, plan->spans.items[pass->first_span].item->now.sprites)) {
            fields->field = state->field;
            fields->weights = state->weights;
            mem_retain(fields->field.numbers);
            mem_retain(fields->weights.numbers);
        }
    }
    drop_field(state);
    if (count && !(fields->ranges = mem_alloc(count * sizeof *fields->ranges)))
        return false;
    for (fields->range_count = 0; fields->range_count < count; fields->range_count++)
        fields->ranges[fields->range_count] =
            state->held.items[state->held.count - count + fields->range_count].shown;
    if (!plan->drawing.field)
        return true;
    fields->pixel_area = field_pixel_area(plan, plan->drawing.field);
    return fields->field.numbers || empty_field(fields, plan);
}

void densities_finish(Densities *state) {
    drop_field(state);
    DYN_ARRAY_FINISH(&state->held);
}
