#include "renderer/planner.h"

#include "base/color.h"
#include "renderer/effects/shadows/shadow_maps.h"
#include "renderer/frame/alpha_depth_plan.h"
#include "renderer/frame/density_plan.h"
#include "renderer/frame/draw_order.h"
#include "renderer/frame/peel_plan.h"
#include "renderer/primitives/object_bounds.h"
#include "renderer/primitives/segment/periodic_links.h"

enum { MAX_RANK_BITS = 14, GROUP_OBJECTS = 256, LEAST_SHARED_OBJECTS = 2 * GROUP_OBJECTS };

// Some objects of one layer, which one thread plans.
typedef struct Group {
    const Object *objects;
    size_t count;
    uint32_t layer;
    size_t first_item, end_item, rows;
    DYN_ARRAY(Span) pending[COUNT_OF(((Plan *)NULL)->pending)];
    bool failed;
} Group;

typedef struct Planner {
    Plan *plan;
    const int *only;
    DYN_ARRAY(Group) groups;
} Planner;

// All that its parts and images share.
static void init_item(Item *item, const Plan *plan, Object object, uint32_t layer) {
    const Frame *frame = plan->frame;
    const Style *style = &object.sprites->style;
    const bool screen = style->space == SPACE_SCREEN;
    const View *view = screen ? &plan->screen : &plan->world;
    *item = (Item){.view = view,
                   .setting = &frame->setting,
                   .layer = layer,
                   .supersample = plan->supersample,
                   .pixel = plan->supersample * frame->scale,
                   .counted = object.sprites->id,
                   .tilted = style->billboard != BILLBOARD_SCREEN,
                   .still = !sprites_move(object.sprites)};
    AnimatedObject *now = &item->now;
    animated_init(now, object, frame->time);
    if (screen) {
        now->position[0] += style->corner[0] * frame->width / frame->scale;
        now->position[1] += style->corner[1] * frame->height / frame->scale;
    }
    item->blend = animated_blend(now);
    item->size_scale = now->size_px ? item->pixel : fabs(now->scale) / view->unit;
    item->light = light_in_view(view, item->setting, style);
    if (plan->depth_only)
        item->light = (ItemLight){.stage = LIGHT_NEVER};
    double right[3], up[3];
    view_quad_axes(view, now, right, up);
    for (int i = 0; i < 3; i++) {
        item->right[i] = (float)dot3(view->axes[i], right);
        item->up[i] = (float)dot3(view->axes[i], up);
        for (int j = 0; j < 3; j++) {
            item->turn[i][j] = dot3(view->axes[i], now->axes[j]);
            item->matrix[i][j] =
                (float)(item->turn[i][j] * now->scale / view->unit * (i == 1 ? view->stretch : 1));
        }
    }
}

static void set_part(Item *item, Part part, const Kind *kind) {
    const Sprites *sprites = item->now.sprites;
    bool own = sprites_have_values(sprites) || sprites->widths[COLUMN_COLOR];
    bool valued = part_maps_values(sprites, part);
    bool links_color = part == PART_LINKS && sprites->links.has_color && !valued;
    double tint[4] = {1, 1, 1, 1};
    if (item->blend != BLEND_DENSITY) {
        if (links_color || !(own || valued))
            memcpy(tint, links_color ? sprites->links.color : item->now.color, sizeof tint);
        tint[3] *= item->now.opacity;
    }
    item->part = part;
    item->kind = kind;
    item->own_colors = own && !links_color && !valued &&
                       (item->blend != BLEND_DENSITY || sprites->derived.palette);
    if (part == PART_MESH)
        item->size_scale *= sprites->derived.mesh->unit;
    item->tint = color_pack(tint);
    item->opacity = (float)tint[3];
    if (part == PART_TRAIL && item->blend == BLEND_OPAQUE)
        item->blend = BLEND_ALPHA;
    if (item_is_liquid(item)) {
        item->blend = BLEND_OPAQUE;
        item->tint |= item->tint & COLOR_ALPHA ? COLOR_ALPHA : 0;
    }
    // A glow is opaque at a single point, which must not round to a solid dot.
    if (item->blend == BLEND_ALPHA && part == PART_ROWS && animated_shows_shape(&item->now) &&
        sprites->style.shape == SHAPE_GLOW && color_is_solid(item->tint))
        item->tint -= 1U << 24;
}

static size_t max_items(const Sprites *sprites, const RenderSettings *setting) {
    size_t parts = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        parts += sprites_have_part(sprites, part);
    return parts * image_count(&sprites->style, setting);
}

// A bit for each axis along which the object's rows are not all in one place.
static unsigned spread_axes(const AnimatedObject *now) {
    Box all = BOX_EMPTY;
    unsigned axes = 0;
    for (size_t block = 0; axes != 7 && block < blocks_for(now->sprites->count); block++) {
        const Box box = block_box(now, block, now->time);
        box_join(&all, &box);
        for (int i = 0; i < 3; i++)
            axes |= (unsigned)(all.min[i] < all.max[i]) << i;
    }
    return axes;
}

// `places` holds the rows, of which `chunk` has some. `spread` is of the whole object, so that its
// blocks share a pivot, and a row has the same place whichever others it is drawn with.
static void place_span(Span *span, const Box *places, unsigned spread, const Chunk *chunk) {
    const View *view = span->item->view;
    const AnimatedObject *now = &span->item->now;
    double away[3], offset[3];
    add3(view->origin, now->position, -1, away);
    scale3(away, -1, offset);
    for (int i = 0; i < 3; i++) {
        double pivot = dot3(now->axes[i], away) / now->scale;
        // Where all rows agree, the offset alone places them. That keeps equal depths equal,
        // however each object came by its own.
        if ((places->min[i] == places->max[i] && !(spread >> i & 1)) || !(fabs(pivot) < 1e37))
            pivot = places->min[i];
        else if (chunk && chunk->type == CHUNK_F4)
            pivot = (float)pivot;
        span->pivot[i] = pivot;
        add3(offset, now->axes[i], pivot * now->scale, offset);
    }
    view_vector(view, offset, offset);
    for (int i = 0; i < 3; i++)
        span->offset[i] = (float)offset[i];
}

// Marks the planes that pass through `places`. False if one cuts all of it off.
static bool clip_span(Span *span, const Box *places) {
    const Item *item = span->item;
    const Sprites *sprites = item->now.sprites;
    if (!item->counted || sprites->style.space == SPACE_SCREEN)
        return true;
    for (int i = 0; i < item->setting->plane_count; i++) {
        double plane[4], center[3], half[3];
        item_plane(item, i, plane);
        box_split(places, center, half);
        double beyond = dot3(plane, center) - plane[3], extent = box_extent(half, plane);
        extent += (extent + fabs(beyond) + fabs(plane[3])) * 1e-9;
        if (beyond > extent)
            return false;
        span->planes |= !(beyond < -extent) << i;
    }
    return true;
}

// In samples, of what belongs to the blocks of rows from `first` to `end`.
static Bounds item_bounds(const Item *item, size_t first, size_t end, Box *places) {
    Bounds bounds = part_bounds(&item->now, item->kind, item->part, first, end, places);
    bounds.pixels *= item->pixel;
    if (part_is_periodic(item->now.sprites, item->part))
        box_pad(&bounds.box, periodic_reach(item));
    return bounds;
}

// Whether a span of elements may show, if all of them together may. The bounds of many blocks would
// take long to join, and cull little.
static bool elements_may_show(const Span *span, const Frustum *frustum) {
    enum { MOST_BLOCKS = 32 };
    const Item *item = span->item;
    const NamedRows rows = item->kind->rows_named(&item->now, item->part, span->first);
    const size_t first = rows.first / BLOCK_ROWS, end = rows.last / BLOCK_ROWS + 1;
    if (end - first > MOST_BLOCKS || end - first == blocks_for(item->now.sprites->count))
        return true;
    Box places;
    Bounds bounds = item_bounds(item, first, end, &places);
    return frustum_meets(frustum, &bounds);
}

// Rows are culled a block at a time. Other elements are culled all together, and then by the rows
// that each chunk names. Their spans share one pivot, so that all agree on where a row is.
static bool add_spans(const Plan *plan, Group *group, const Item *item, const int *only) {
    const Sprites *sprites = item->now.sprites;
    const Kind *kind = item->kind;
    const bool by_block = part_follows_rows(item->part);
    const size_t blocks = blocks_for(sprites->count), step = by_block ? 1 : blocks;
    const size_t per_row = elements_per_row(sprites, item->part);
    const bool liquid = item_is_liquid(item) && !plan->depth_only;
    Frustum frustum = {item->view, 0, 0, 2 * item->view->center[0], 2 * item->view->center[1]};
    const unsigned spread = blocks > step ? spread_axes(&item->now) : 0;
    if (only)
        frustum = (Frustum){item->view, only[0], only[1], only[0] + 1, only[1] + 1};
    for (size_t block = 0; block < blocks; block += step) {
        Span span = {.item = item, .first = block * BLOCK_ROWS * per_row};
        Box places;
        Bounds bounds = item_bounds(item, block, block + step, &places);
        if (!frustum_meets(&frustum, &bounds) || !clip_span(&span, &places))
            continue;
        place_span(&span, &places, spread, sprites->blocks[block].chunks[COLUMN_POSITION]);
        size_t end = by_block ? span.first + block_rows(sprites->count, block) * per_row
                              : kind->count(&item->now, item->part);
        for (; span.first < end; span.first += BLOCK_ROWS) {
            if (kind->rows_named && !elements_may_show(&span, &frustum))
                continue;
            span.rows = (uint32_t)MIN(end - span.first, BLOCK_ROWS);
            span.solid = item->blend == BLEND_ALPHA && span_may_be_solid(&span);
            group->rows += span.rows;
            if (!DYN_ARRAY_PUSH(&group->pending[liquid ? PENDING_LIQUID : (int)item->blend], span))
                return false;
        }
    }
    return true;
}

// The plan has room for the items. Their spans are pending until the layer ends.
static bool add_object(const Plan *plan, Group *group, Object object, const int *only) {
    const Style *style = &object.sprites->style;
    Item whole;
    init_item(&whole, plan, object, group->layer);
    for (Part part = 0; part < PART_COUNT; part++) {
        const Kind *kind = kind_for(&whole.now, part, !whole.view->orthographic);
        if (plan->depth_only && !part_has_shadows(&whole.now, part))
            continue;
        for (size_t image = 0; kind && image < image_count(style, whole.setting); image++) {
            Item *item = &plan->items.items[group->end_item++];
            double shift[3];
            *item = whole;
            set_part(item, part, kind);
            if (item_is_liquid(item) && !plan->depth_only && !only)
                item->view = &plan->guarded[style->space];
            image_shift(style, whole.setting, image, shift);
            add3(item->now.position, shift, 1, item->now.position);
            if (!add_spans(plan, group, item, only))
                return false;
        }
    }
    return true;
}

// Whether the newer may write depths in an earlier pass than the older is drawn in.
static bool writes_depth_first(Blend newer, Blend older) {
    return newer != older &&
           (newer == BLEND_OPAQUE || (newer == BLEND_ALPHA && older != BLEND_OPAQUE));
}

// Ranks items that are in the order of their creation, and returns the mask of the bits used. With
// `level_layers`, peeled items may share their depths with others.
static uint32_t rank_items(Item *items, size_t count, bool level_layers) {
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        last += i && (writes_depth_first(items[i].blend, items[i - 1].blend) ||
                      (level_layers && items[i].peeled != items[i - 1].peeled));
        items[i].rank = last;
    }
    if (!last)
        return 0;
    int bits = 32 - __builtin_clz(last), dropped = MAX(0, bits - MAX_RANK_BITS);
    uint32_t mask = (1U << (bits - dropped)) - 1;
    for (size_t i = 0; i < count; i++) {
        items[i].rank = (last - items[i].rank) >> dropped;
        items[i].rank_mask = mask;
    }
    return mask;
}

// For the pending alpha spans, while those of the later passes are still pending.
static Solids choose_solids(const Plan *plan) {
    bool solid = false, pixel_depth = false;
    for (size_t i = 0; i < plan->pending[BLEND_ALPHA].count; i++) {
        const Span *span = &plan->pending[BLEND_ALPHA].items[i];
        solid |= span->solid;
        // Its pixels can lie at other depths than the one that it is sorted by.
        pixel_depth = pixel_depth || span->item->tilted || !item_is_flat_quads(span->item);
    }
    const bool read = plan->drawing.depth || plan->pending[BLEND_ADDITIVE].count ||
                      plan->pending[BLEND_DENSITY].count;
    return !solid        ? SOLIDS_IGNORED
           : pixel_depth ? SOLIDS_CROSSING
           : read        ? SOLIDS_SORTED
                         : SOLIDS_IGNORED;
}

// Gives passes to the pending spans of this blend. Liquids merge only if they are lit alike.
static bool add_passes(Plan *plan, const Layer *layer, PassKind kind, int blend) {
    const Span *spans = plan->pending[blend].items;
    const size_t count = plan->pending[blend].count;
    const Solids solids = kind == PASS_ALPHA ? choose_solids(plan) : SOLIDS_IGNORED;
    if (!DYN_ARRAY_RESERVE(&plan->spans, plan->spans.count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const size_t place = plan->spans.count++;
        bool starts = !i || (kind == PASS_LIQUID &&
                             spans[i].item->light.gloss != spans[i - 1].item->light.gloss);
        if (starts && !DYN_ARRAY_PUSH(&plan->passes, (Pass){kind, layer, place, place, solids}))
            return false;
        plan->spans.items[place] = spans[i];
        plan->passes.items[plan->passes.count - 1].end_span++;
    }
    plan->pending[blend].count = 0;
    return true;
}

// Makes a layer of the items from `first_item` on.
static bool add_layer(Plan *plan, size_t first_item, bool screen) {
    const bool opaque = plan->pending[BLEND_OPAQUE].count || plan->pending[PENDING_LIQUID].count;
    const bool effects =
        opaque && !screen && !plan->depth_only && setting_has_effects(&plan->frame->setting);
    Layer *layer = &plan->layers.items[plan->layers.count++];
    *layer = (Layer){.view = screen ? &plan->screen : &plan->world, .screen = screen};
    if (!screen) {
        layer->unit = plan->depth_only ? plan->world.focal : plan->world.unit;
        layer->eye_depth = plan->world.eye_depth;
    }
    plan_peeling(plan, layer, first_item);
    if (layer->view->orthographic)
        layer->rank_mask = rank_items(plan->items.items + first_item,
                                      plan->items.count - first_item, layer->peel_tolerance == 0);
    return add_passes(plan, layer, PASS_OPAQUE, BLEND_OPAQUE) &&
           add_passes(plan, layer, PASS_LIQUID, PENDING_LIQUID) &&
           (!effects || DYN_ARRAY_PUSH(&plan->passes, (Pass){PASS_SSAO, layer, plan->spans.count,
                                                             plan->spans.count, SOLIDS_IGNORED})) &&
           add_passes(plan, layer, PASS_ALPHA, BLEND_ALPHA) &&
           add_passes(plan, layer, PASS_ADDITIVE, BLEND_ADDITIVE) && plan_densities(plan, layer);
}

// A shadow map has all layers as one.
static bool cut_groups(Planner *planner, const Object *objects, size_t count) {
    for (size_t first = 0, end, layer = 0; first < count; first = end) {
        end = MIN(first + GROUP_OBJECTS, count);
        if (!share_layer(objects[first].sprites, objects[end - 1].sprites))
            for (end = first + 1; share_layer(objects[first].sprites, objects[end].sprites);)
                end++;
        layer += first && !planner->plan->depth_only &&
                 !share_layer(objects[first - 1].sprites, objects[first].sprites);
        const Group group = {
            .objects = objects + first, .count = end - first, .layer = (uint32_t)layer};
        if (!DYN_ARRAY_PUSH(&planner->groups, group))
            return false;
    }
    return true;
}

// Leaves in `end_item` the most items that the group can have.
static void count_items(void *context, size_t index) {
    const Planner *planner = context;
    Group *group = &planner->groups.items[index];
    size_t items = 0;
    for (size_t i = 0; i < group->count; i++)
        items += max_items(group->objects[i].sprites, &planner->plan->frame->setting);
    group->end_item = items;
}

static void plan_group(void *context, size_t index) {
    const Planner *planner = context;
    Group group = planner->groups.items[index]; // away from its neighbours' cache lines
    const Object *objects = group.objects;
    for (size_t i = 0; i < group.count && !group.failed; i++) {
        if (i + 3 < group.count) {
            sprites_prefetch(objects[i + 1].sprites, objects[i + 2].sprites,
                             objects[i + 3].sprites);
            prefetch((uintptr_t)planner->plan->items.items + (group.end_item + 2) * sizeof(Item),
                     sizeof(Item));
        }
        group.failed = !add_object(planner->plan, &group, objects[i], planner->only);
    }
    planner->groups.items[index] = group;
}

// Closes up the group's items after the plan's, and makes its spans pending.
static bool join_group(Plan *plan, const Group *group) {
    const size_t gap = group->first_item - plan->items.count,
                 count = group->end_item - group->first_item;
    if (gap)
        memmove(plan->items.items + plan->items.count, plan->items.items + group->first_item,
                count * sizeof(Item));
    plan->items.count += count;
    plan->rows += group->rows;
    for (size_t blend = 0; blend < COUNT_OF(plan->pending); blend++)
        for (size_t i = 0; i < group->pending[blend].count; i++) {
            Span span = group->pending[blend].items[i];
            span.item -= gap;
            if (!DYN_ARRAY_PUSH(&plan->pending[blend], span))
                return false;
        }
    return !group->failed;
}

static bool add_objects(Plan *plan, const Object *objects, size_t count, const int *only,
                        ThreadPool *pool) {
    Planner planner = {.plan = plan, .only = only};
    bool ok = cut_groups(&planner, objects, count);
    Group *groups = planner.groups.items;
    const size_t group_count = planner.groups.count;
    thread_pool_run(pool, group_count, count_items, &planner);
    size_t items = 0;
    for (size_t i = 0; i < group_count; i++) {
        groups[i].first_item = items;
        items += groups[i].end_item;
        groups[i].end_item = groups[i].first_item;
    }
    ok = ok && DYN_ARRAY_RESERVE(&plan->items, items) &&
         DYN_ARRAY_RESERVE(&plan->layers, group_count);
    if (ok)
        thread_pool_run(pool, group_count, plan_group, &planner);
    for (size_t i = 0, first_item = 0; i < group_count; i++) {
        ok = ok && join_group(plan, &groups[i]);
        for (size_t blend = 0; blend < COUNT_OF(plan->pending); blend++)
            DYN_ARRAY_FINISH(&groups[i].pending[blend]);
        if (i + 1 < group_count && groups[i + 1].layer == groups[i].layer)
            continue;
        ok = ok &&
             add_layer(plan, first_item, groups[i].objects->sprites->style.space == SPACE_SCREEN);
        first_item = plan->items.count;
    }
    DYN_ARRAY_FINISH(&planner.groups);
    return ok;
}

// An orthographic picture is the same from any distance. So where all sprites lie at one great
// depth, the origin moves there, and floats can still tell their depths apart.
static void rebase_depth_origin(View *view, const Frame *frame) {
    Range depths = {INFINITY, -INFINITY};
    for (size_t i = 0; i < frame->objects.count; i++) {
        AnimatedObject now;
        animated_init(&now, frame->objects.items[i], frame->time);
        if (now.sprites->style.space == SPACE_SCREEN || !now.sprites->id)
            continue;
        for (size_t block = 0; block < blocks_for(now.sprites->count); block++) {
            view_include_depths(view, &now, block, &depths);
            if (!(fabs(depths.min) > MAX(view->unit, 1024 * (depths.max - depths.min))))
                return;
        }
    }
    if (depths.min > depths.max)
        return;
    add3(view->origin, view->axes[2], depths.min, view->origin);
    view->eye_depth += depths.min;
}

static void clear_plan(Plan *plan) {
    for (size_t i = 0; i < plan->items.count; i++)
        mem_release(plan->items.items[i].prepared);
    for (size_t i = 0; i < COUNT_OF(plan->pending); i++)
        plan->pending[i].count = 0;
    plan->layers.count = plan->passes.count = plan->items.count = plan->spans.count = plan->rows =
        0;
}

bool plan_build_with(ThreadPool *pool, Plan *plan, const Drawing *drawing, const int *only) {
    const Frame *frame = drawing->frame;
    const size_t count = frame->objects.count;
    clear_plan(plan);
    plan->drawing = *drawing;
    plan->frame = frame;
    plan->supersample = drawing->supersample;
    plan->width = frame->width * drawing->supersample;
    plan->height = frame->height * drawing->supersample;
    if (!plan->depth_only)
        view_init(&plan->world, &frame->camera, plan->width, plan->height);
    if (!plan->depth_only && plan->world.orthographic)
        rebase_depth_origin(&plan->world, frame);
    Camera screen = camera_of_screen(frame->width, frame->height);
    screen.rect[2] /= frame->scale;
    screen.rect[3] /= frame->scale;
    view_init(&plan->screen, &screen, plan->width, plan->height);
    for (Space space = SPACE_WORLD; space <= SPACE_SCREEN; space++) {
        plan->guarded[space] = space == SPACE_WORLD ? plan->world : plan->screen;
        for (int i = 0; i < 2; i++)
            plan->guarded[space].center[i] += plan_guard(plan);
    }

    Object *objects = sort_by_draw_order(frame);
    bool ok = objects &&
              add_objects(plan, objects, count, only, count >= LEAST_SHARED_OBJECTS ? pool : NULL);
    mem_release(objects);
    return ok;
}

void plan_finish(Plan *plan) {
    clear_plan(plan);
    DYN_ARRAY_FINISH(&plan->layers);
    DYN_ARRAY_FINISH(&plan->passes);
    DYN_ARRAY_FINISH(&plan->items);
    DYN_ARRAY_FINISH(&plan->spans);
    for (size_t i = 0; i < COUNT_OF(plan->pending); i++)
        DYN_ARRAY_FINISH(&plan->pending[i]);
}
