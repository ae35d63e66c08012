#include "renderer/culling/row_culler.h"

#include "base/reclaim.h"
#include "renderer/culling/occlusion.h"
#include "renderer/culling/row_groups.h"
#include "renderer/effects/density/splat_formula.h"
#include "renderer/model/row_index_cache.h"

// Culling pays if it keeps, or reads, at most one in so many of the rows.
enum { FRUSTUM_SHARE = 8, OCCLUSION_SHARE = 12 };
enum { MOST_SETBACKS = 6 };
// In pixels. A tiny sprite fills the pixel that it lies in, and a density's spreads past its quad.
#define TINY_MARGIN 0.25
#define WIDE_MARGIN 4
#define SPLAT_REACH 1.5

static bool is_unsized(const Sprites *sprites) {
    return !sprites->style.size_count && !sprites_has(sprites, COLUMN_SIZE) &&
           sprites->style.shape != SHAPE_GLOW;
}

// Wide, flat splats are softened if a sample of their rows says so, which culling would change.
static bool may_have_wide_splats(const IndexedItem *indexed) {
    const Item *item = indexed->item;
    const View *view = item->view;
    const double radius = indexed->reach.radius * fabs(item->now.scale) / view->unit * view->focal;
    return item->blend == BLEND_DENSITY && indexed->whole->style.shape != SHAPE_GLOW &&
           !is_unsized(indexed->whole) &&
           ((radius > 0 && !view->orthographic) ||
            radius + indexed->reach.pixels * item->pixel >= FLAT_WIDEST - 1);
}

// A density's sums are rounded span by span, unless they are counts. Its depth follows its spans'
// bounds, which joining changes unless the view is along an axis.
static bool spans_may_join(const Item *item) {
    const Sprites *sprites = item->now.sprites;
    const float *depth = item->matrix[2];
    return item->blend != BLEND_DENSITY ||
           (is_unsized(sprites) && sprites->style.weight == 1 && !sprites_have_values(sprites) &&
            !sprites_has(sprites, COLUMN_WEIGHT) &&
            (depth[0] != 0) + (depth[1] != 0) + (depth[2] != 0) <= 1);
}

static void add_item(RowCuller *culler, Plan *plan, const Pass *pass, size_t first, size_t end) {
    Item *item = &plan->items.items[plan->spans.items[first].item - plan->items.items];
    const bool of_rows = item->part == PART_ROWS && !item->kind->count && !item->kind->prepare;
    const RowIndex *index = of_rows ? row_index_use(item->now.sprites) : NULL;
    if (!index)
        return;
    IndexedItem indexed = {.item = item,
                           .whole = item->now.sprites,
                           .index = index,
                           .pass = pass,
                           .joins = spans_may_join(item),
                           .first_span = first,
                           .end_span = end};
    if (!indexed_item_init(&indexed, plan->spans.items) || may_have_wide_splats(&indexed) ||
        !DYN_ARRAY_PUSH(&culler->items, indexed))
        indexed_item_finish(&indexed);
}

static void add_items(RowCuller *culler, Plan *plan, const Pass *pass) {
    const Span *spans = plan->spans.items;
    if (pass->kind != PASS_OPAQUE && pass->kind != PASS_ALPHA && pass->kind != PASS_ADDITIVE &&
        pass->kind != PASS_DENSITY)
        return; // in any other, a row may matter where it is not drawn
    for (size_t first = pass->first_span, end; first < pass->end_span; first = end) {
        size_t rows = 0;
        for (end = first; end < pass->end_span && spans[end].item == spans[first].item; end++)
            rows += spans[end].rows;
        if (rows >= row_index_least_rows() / FRUSTUM_SHARE)
            add_item(culler, plan, pass, first, end);
    }
}

typedef struct FrustumTest {
    NodeProjection projection;
    PixelRect window;
} FrustumTest;

static Overlap test_frustum(const void *context, const IndexNode *node) {
    const FrustumTest *test = context;
    return node_bounds(&test->projection, node, test->window).overlap;
}

// Keeps the rows that may lie in the window, unless there are more than `most` or it does not pay.
static void select_in_view(IndexedItem *indexed, PixelRect window, size_t most) {
    const Item *item = indexed->item;
    const bool spreads = item->blend == BLEND_DENSITY || item->blend == BLEND_ADDITIVE;
    Reach reach = indexed->reach;
    reach.radius *= item->blend == BLEND_DENSITY ? SPLAT_REACH : 1;
    reach.pixels *= item->blend == BLEND_DENSITY ? SPLAT_REACH : 1;
    FrustumTest test = {.window = window};
    node_projection_init(&test.projection, indexed->index, &indexed->pattern, reach,
                         (spreads ? WIDE_MARGIN : 1) * item->supersample);
    most = row_index_forced() ? most : MIN(most, indexed->rows / FRUSTUM_SHARE);
    indexed->selected =
        row_index_collect(indexed->index, test_frustum, &test, most, &indexed->kept);
}

static int compare_distances(const void *left, const void *right) {
    const Occluder *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static Occluder occluder_of(const IndexedItem *indexed) {
    Occluder occluder = {.indexed = indexed};
    node_projection_init(&occluder.projection, indexed->index, &indexed->pattern, indexed->reach,
                         indexed->item->supersample - TINY_MARGIN);
    const double *middle = occluder.projection.offset;
    occluder.distance = occluder.projection.perspective ? length3(middle) : middle[2];
    return occluder;
}

static bool join_lists(const OcclusionSweep *sweep, size_t tasks, size_t occluder, RowList *kept) {
    for (size_t task = 0; task < tasks; task++) {
        const RowList *found = &sweep->found[task * sweep->count + occluder];
        if (!DYN_ARRAY_RESERVE(kept, kept->count + found->count + 1))
            return false;
        if (found->count)
            memcpy(kept->items + kept->count, found->items, found->count * sizeof *found->items);
        kept->count += found->count;
    }
    return true;
}

// For those of one pass's items that have no selection yet. False if it is given up.
static bool select_unoccluded(RowCuller *culler, const Plan *plan, IndexedItem *items,
                              size_t count) {
    const size_t tasks = culler->pool ? (size_t)thread_pool_size(culler->pool) : 1;
    Occluder *occluders = mem_alloc(count * sizeof *occluders);
    OcclusionSweep sweep = {.plan = plan,
                            .occluders = occluders,
                            .tolerant = culler->tolerant,
                            .found = mem_zalloc(tasks * count * sizeof(RowList))};
    for (size_t i = 0; occluders && i < count; i++)
        if (!items[i].selected) {
            occluders[sweep.count++] = occluder_of(&items[i]);
            sweep.most += items[i].rows / OCCLUSION_SHARE;
        }
    sweep.most = row_index_forced() ? SIZE_MAX : sweep.most;
    if (plan->drawing.most_rows)
        sweep.most = MIN(sweep.most, plan->drawing.most_rows / 2);
    sweep.failed = !occluders || !sweep.found ||
                   !dyn_array_sort(occluders, sweep.count, sizeof *occluders, compare_distances);
    if (!sweep.failed && sweep.count)
        thread_pool_run(culler->pool, tasks, KERNEL_CHOSEN(find_unoccluded), &sweep);
    for (size_t i = 0; !sweep.failed && i < sweep.count; i++) {
        IndexedItem *indexed = &items[occluders[i].indexed - items];
        indexed->selected = join_lists(&sweep, tasks, i, &indexed->kept);
        indexed->kept.count *= indexed->selected;
    }
    for (size_t i = 0; sweep.found && i < tasks * count; i++)
        DYN_ARRAY_FINISH(&sweep.found[i]);
    mem_release(sweep.found);
    mem_release(occluders);
    return !sweep.failed;
}

// A blended primitive hides nothing, and a pick must find what lies under some opaque ones.
static void select_rows(RowCuller *culler, const Plan *plan, const int *only, IndexedItem *items,
                        size_t count) {
    const double *middle = items->item->view->center; // a liquid's view has a guard band
    const PixelRect window =
        only ? (PixelRect){only[0], only[1], only[0], only[1]}
             : (PixelRect){0, 0, (int)(2 * middle[0]) - 1, (int)(2 * middle[1]) - 1};
    if (!only && items->pass->kind == PASS_OPAQUE && !culler->skips) {
        // So few are sooner drawn than tested.
        const size_t few = row_index_forced() ? 0 : (size_t)plan->width * (size_t)plan->height / 2;
        for (size_t i = 0; i < count; i++)
            select_in_view(&items[i], window, few / count);
        const bool paid = select_unoccluded(culler, plan, items, count);
        if (!drawing_cancelled(&plan->drawing))
            culler->setbacks = paid ? 0 : MIN(culler->setbacks + 1, MOST_SETBACKS);
        culler->skips = culler->setbacks ? 1 << culler->setbacks : 0;
    }
    for (size_t i = 0; i < count; i++)
        if (!items[i].selected)
            select_in_view(&items[i], window, SIZE_MAX);
}

void cull_rows(RowCuller *culler, Plan *plan, const int *only) {
    if (plan->rows < row_index_least_rows() / FRUSTUM_SHARE || plan->frame->sampled)
        return;
    const bool before = mem_optional(true);
    culler->skips -= culler->skips > 0;
    for (size_t i = 0; i < plan->passes.count; i++) {
        const size_t first = culler->items.count;
        add_items(culler, plan, &plan->passes.items[i]);
        if (culler->items.count == first)
            continue;
        select_rows(culler, plan, only, culler->items.items + first, culler->items.count - first);
    }
    for (size_t i = 0; i < culler->items.count; i++) {
        mem_release(culler->items.items[i].index);
        culler->items.items[i].index = NULL;
    }
    if (!replace_with_groups(plan, culler->items.items, culler->items.count, culler->pool))
        row_culler_finish(culler);
    mem_optional(before);
}

const Sprites *culled_source(const RowCuller *culler, const Item *item, size_t *row) {
    for (size_t i = 0; i < culler->items.count; i++) {
        const IndexedItem *indexed = &culler->items.items[i];
        if (indexed->item != item || !indexed->selected)
            continue;
        const RowGroup *group = &indexed->groups.items[*row / BLOCK_ROWS];
        const size_t place = group->first + *row % BLOCK_ROWS;
        *row = group->whole ? place : indexed->kept.items[place];
        return indexed->whole;
    }
    return item->now.sprites;
}

void row_culler_finish(RowCuller *culler) {
    for (size_t i = 0; i < culler->items.count; i++)
        indexed_item_finish(&culler->items.items[i]);
    DYN_ARRAY_FINISH(&culler->items);
}
