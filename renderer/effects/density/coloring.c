#include "renderer/effects/density/coloring.h"

#include "base/color.h"
#include "renderer/effects/density/color_formula.h"

#include <float.h>

enum { SPARE_RANGES = 64 }; // held beyond those that one frame can use

// The range of one object in pictures of one size. Only live ones go on from it.
typedef struct HeldRange {
    FieldRange shown;
    int width, height;
    bool logarithmic, live;
} HeldRange;

static bool is_about(const HeldRange *held, const Sprites *sprites) {
    return held->shown.serial == sprites->serial && held->shown.mean == density_is_mean(sprites) &&
           held->logarithmic == (sprites->style.norm == NORM_LOG);
}

static bool holds(const HeldRange *held, const Plan *plan, const Sprites *sprites) {
    return is_about(held, sprites) && held->width == plan->frame->width &&
           held->height == plan->frame->height && held->live == plan->drawing.live;
}

// Makes the object's entry the most recent. A sample's takes the range last shown at any size. One
// that is new, or is not live, has a range of NaN. NULL when memory runs out.
static HeldRange *hold_range(Densities *state, const Plan *plan, const Sprites *sprites) {
    HeldRange entry = {{sprites->serial, {NAN, NAN}, density_is_mean(sprites)},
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

static bool gives_end(const Style *style, int end) {
    return style->has_range && (style->range[end] > 0 || style->norm != NORM_LOG);
}

bool field_needs_summary(const Field *field) {
    const Style *style = &field->item->now.sprites->style;
    return !gives_end(style, 0) || !gives_end(style, 1);
}

// `unit` takes the summary's values to the field's units.
static void choose_range(double range[2], const Field *field, FieldSummary *summary,
                         double shown[2], double unit) {
    const Style *style = &field->item->now.sprites->style;
    // A sample's faintest pixels are brighter than the whole's, which would make the picture blink.
    if (field_needs_summary(field) && (!field->plan->frame->sampled || isnan(shown[0]))) {
        double wanted[2];
        range_of_picture(field, summary, wanted);
        range_follow(shown, (double[]){wanted[0] * unit, wanted[1] * unit}, field_is_log(field));
    }
    for (int i = 0; i < 2; i++) {
        if (gives_end(style, i))
            shown[i] = style->range[i];
        range[i] = shown[i] / unit;
    }
}

static bool make_colors(Coloring *coloring, Field *field) {
    const AnimatedObject *now = &field->item->now;
    size_t count;
    const uint32_t *given = style_colormap(&now->sprites->style, &count);
    count = field->categorical ? COLORMAP_NAMED_SIZE : count;
    uint32_t *colors = arena_alloc(&field->arena, (count + EXTREME_COUNT) * sizeof *colors);
    uint32_t tint = color_byte(now->opacity) << 24 | ~COLOR_ALPHA;
    for (size_t i = 0; colors && i < count; i++) {
        const uint32_t color = field->categorical ? (uint32_t)i << 24 | ~COLOR_ALPHA : given[i];
        colors[i] = color_premultiply(color_product(color, tint));
    }
    const List *list = now->sprites->style.colors;
    coloring->has_extremes = list && list->given_extremes && !field->categorical;
    for (size_t i = EXTREME_UNDER; colors && coloring->has_extremes && i < EXTREME_COUNT; i++)
        colors[count + i] = color_premultiply(color_product(list->extremes[i], tint));
    coloring->colors = colors;
    coloring->color_count = (int)count;
    return colors;
}

bool coloring_init(Coloring *coloring, Field *field, Densities *state, FieldSummary *summary) {
    const Sprites *sprites = field->item->now.sprites;
    HeldRange *held = hold_range(state, field->plan, sprites);
    if (!held || !make_colors(coloring, field))
        return false;
    const double *range = coloring->range;
    choose_range(coloring->range, field, summary, held->shown.range,
                 field->mean ? 1 : 1 / field_pixel_area(field->plan, sprites));
    coloring->single = range[0] == range[1];
    coloring->logarithmic = field_is_log(field) && !coloring->single;
    coloring->scale = 1 / (coloring->single        ? FLAT_RANGE * fabs(range[0]) + 1e-300
                           : coloring->logarithmic ? log2(range[1]) - log2(range[0])
                                                   : range[1] - range[0]);
    return true;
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

bool field_is_wanted(const Field *field) {
    Pass part;
    return pass_wanted_object(field->plan, field->pass, &part) &&
           part.end_span - part.first_span == field->span_count;
}

bool field_keep(const Field *field, Densities *state) {
    const double per_area = 1 / field_pixel_area(field->plan, field->item->now.sprites);
    const Plane *plane = field->planes;
    Fields *kept = &state->kept;
    fields_finish(kept);
    PixelNumbers weights = export_plane(field, plane->weights, per_area);
    kept->weights = field->mean ? weights : (PixelNumbers){0};
    kept->field = field->mean ? export_plane(field, plane->moments[0], 1) : weights;
    for (int i = 0; field->categorical && i < COLOR_MOMENTS; i++)
        if (!(kept->channels[i] = export_plane(field, plane->moments[i], 1.0 / 255)).numbers)
            return false;
    return weights.numbers && kept->field.numbers;
}

// That of an object with nothing in view.
static bool empty_field(Fields *fields, const Plan *plan) {
    size_t area = (size_t)plan->frame->width * (size_t)plan->frame->height;
    float *floats = fields->field.numbers = mem_zalloc(area * sizeof(float));
    if (!floats || !density_is_mean(plan->drawing.field))
        return floats;
    for (size_t i = 0; i < area; i++)
        floats[i] = NAN;
    fields->weights.numbers = mem_zalloc(area * sizeof(float));
    return fields->weights.numbers;
}

// Each object gets the range of its pass, which is among the last that are held.
static bool list_ranges(Fields *fields, const Densities *state, const Plan *plan) {
    DYN_ARRAY(FieldRange) ranges = {0};
    const HeldRange *held = state->held.items;
    size_t place = state->held.count;
    bool ok = true;
    for (size_t i = plan->passes.count; i--;) {
        const Pass *pass = &plan->passes.items[i];
        if (pass->kind != PASS_DENSITY)
            continue;
        FieldRange range = held[--place].shown;
        for (Pass part = {0}; ok && pass_next_object(plan, pass, &part);) {
            range.serial = plan->spans.items[part.first_span].item->now.sprites->serial;
            ok = DYN_ARRAY_PUSH(&ranges, range);
        }
    }
    fields->ranges = ranges.items;
    fields->range_count = ranges.count;
    return ok;
}

bool densities_read(Densities *state, const Plan *plan, Image *image) {
    Fields *fields = &image->fields;
    for (size_t i = 0; i < plan->passes.count; i++)
        if (plan->passes.items[i].kind == PASS_DENSITY &&
            pass_wanted_object(plan, &plan->passes.items[i], &(Pass){0})) {
            *fields = state->kept;
            state->kept = (Fields){0};
        }
    fields_finish(&state->kept);
    if (!list_ranges(fields, state, plan))
        return false;
    if (!plan->drawing.field)
        return true;
    fields->pixel_area = field_pixel_area(plan, plan->drawing.field);
    return fields->field.numbers || empty_field(fields, plan);
}

void densities_finish(Densities *state) {
    fields_finish(&state->kept);
    DYN_ARRAY_FINISH(&state->held);
}
