#include "renderer/frame/peel_plan.h"

// Of a depth: several times the rounding error in that of a tilted quad's pixel.
#define TILTED_TOLERANCE 4e-6F

static bool can_peel(const Item *item) {
    return item->blend == BLEND_ALPHA &&
           (item->part == PART_FACES ||
            (item_is_flat_quads(item) && item->now.sprites->style.billboard == BILLBOARD_NONE));
}

// Those of the positions, from the view's origin.
static Range item_depths(const Item *item) {
    Range depths = {INFINITY, -INFINITY};
    for (size_t block = 0; block < blocks_for(item->now.sprites->count); block++)
        view_include_depths(item->view, &item->now, block, &depths);
    return depths;
}

// Whether the object's XY plane faces the screen, and these parts of a column are 0 in all rows.
static bool stays_in_plane(const Item *item, Column column, int first, int last) {
    const Sprites *sprites = item->now.sprites;
    for (size_t block = 0; block < blocks_for(sprites->count); block++)
        for (int part = first; part <= last; part++) {
            Range range = sprites_range(sprites, column, block, part);
            if (range.min < 0 || range.max > 0)
                return false;
        }
    return item->turn[2][0] == 0 && item->turn[2][1] == 0;
}

// Whether each of its primitives lies at one depth.
static bool is_level(const Item *item) {
    const Sprites *sprites = item->now.sprites;
    const Billboard billboard = (Billboard)sprites->style.billboard;
    if (item->part != PART_ROWS) {
        const Range depths = item_depths(item);
        return (item->part == PART_FACES || item->part == PART_TRAIL ||
                (item->part == PART_LINKS && sprites->links.shape == SHAPE_LINE)) &&
               !(depths.min < depths.max);
    }
    if (!item_is_flat_quads(item))
        return sprites->style.shape == SHAPE_LINE && stays_in_plane(item, COLUMN_DIRECTION, 2, 2);
    if (billboard == BILLBOARD_DIRECTION)
        return stays_in_plane(item, COLUMN_DIRECTION, 2, 2);
    if (billboard == BILLBOARD_NONE && sprites->widths[COLUMN_ORIENTATION])
        return stays_in_plane(item, COLUMN_ORIENTATION, 0, 1);
    return !item->tilted || fabsf(item->right[2]) + fabsf(item->up[2]) < 1e-12F;
}

// What is known of the items of some spans.
typedef struct Survey {
    Range depths;
    bool level;
} Survey;

// Those of a blend that can be peeled, or those that cannot.
static Survey survey(const Plan *plan, Blend blend, bool peelable) {
    Survey found = {{INFINITY, -INFINITY}, true};
    const Span *spans = plan->pending[blend].items;
    for (size_t i = 0; i < plan->pending[blend].count; i++) {
        const Item *item = spans[i].item;
        if ((i && item == spans[i - 1].item) || can_peel(item) != peelable)
            continue;
        const Range depths = item_depths(item);
        found.depths =
            (Range){MIN(found.depths.min, depths.min), MAX(found.depths.max, depths.max)};
        found.level = found.level && is_level(item);
    }
    return found;
}

// Light and densities are drawn after the sort, so it cannot put them behind anything.
static bool may_lie_behind(const Plan *plan, Blend blend, double depth) {
    const Survey later = survey(plan, blend, false);
    return !later.level || later.depths.max > depth;
}

void plan_peeling(Plan *plan, Layer *layer, size_t first_item) {
    const Survey peeled = survey(plan, BLEND_ALPHA, true);
    if (plan->depth_only || peeled.depths.min > peeled.depths.max)
        return;
    layer->peeled = !peeled.level || !survey(plan, BLEND_ALPHA, false).level ||
                    may_lie_behind(plan, BLEND_ADDITIVE, peeled.depths.min) ||
                    may_lie_behind(plan, BLEND_DENSITY, peeled.depths.min);
    layer->peel_tolerance = peeled.level ? 0 : TILTED_TOLERANCE;
    for (size_t i = first_item; layer->peeled && i < plan->items.count; i++)
        plan->items.items[i].peeled = can_peel(&plan->items.items[i]);
}
