#include "renderer/frame/density_plan.h"

#include <string.h>

static bool same_colormap(const Style *a, const Style *b) {
    const List *first = a->colors, *second = b->colors;
    if (!first || !second)
        return first == second && a->colormap == b->colormap;
    return first->count == second->count && first->given_extremes == second->given_extremes &&
           !memcmp(first->extremes, second->extremes, sizeof first->extremes) &&
           !memcmp(first->items, second->items, first->count * sizeof *first->items);
}

// Categories have their colours in their rows, so any of those mix.
static bool share_field(const Item *a, const Item *b) {
    const Style *first = &a->now.sprites->style, *second = &b->now.sprites->style;
    return a->own_colors == b->own_colors && a->now.opacity == b->now.opacity &&
           density_is_mean(a->now.sprites) == density_is_mean(b->now.sprites) &&
           first->norm == second->norm && first->has_range == second->has_range &&
           (!first->has_range ||
            (first->range[0] == second->range[0] && first->range[1] == second->range[1])) &&
           (a->own_colors || same_colormap(first, second));
}

bool plan_densities(Plan *plan, const Layer *layer) {
    Span *pending = plan->pending[BLEND_DENSITY].items;
    size_t count = plan->pending[BLEND_DENSITY].count;
    plan->pending[BLEND_DENSITY].count = 0;
    if (!DYN_ARRAY_RESERVE(&plan->spans, plan->spans.count + count))
        return false;
    while (count) {
        const Item *first = pending->item;
        const size_t start = plan->spans.count;
        size_t left = 0;
        for (size_t i = 0; i < count; i++)
            if (pending[i].item == first || share_field(first, pending[i].item))
                plan->spans.items[plan->spans.count++] = pending[i];
            else
                pending[left++] = pending[i];
        count = left;
        const Pass pass = {PASS_DENSITY, layer, start, plan->spans.count, SOLIDS_IGNORED};
        if (!DYN_ARRAY_PUSH(&plan->passes, pass))
            return false;
    }
    return true;
}

// A sample or a culled copy of an object is another block, with the same serial.
static uint64_t serial_at(const Plan *plan, size_t span) {
    return plan->spans.items[span].item->now.sprites->serial;
}

bool pass_next_object(const Plan *plan, const Pass *pass, Pass *part) {
    const size_t first = MAX(part->end_span, pass->first_span);
    size_t end = first;
    while (end < pass->end_span && serial_at(plan, end) == serial_at(plan, first))
        end++;
    *part = (Pass){PASS_DENSITY, pass->layer, first, end, SOLIDS_IGNORED};
    return first < end;
}

bool pass_wanted_object(const Plan *plan, const Pass *pass, Pass *part) {
    for (*part = (Pass){0}; plan->drawing.field && pass_next_object(plan, pass, part);)
        if (serial_at(plan, part->first_span) == plan->drawing.field->serial)
            return true;
    return false;
}
