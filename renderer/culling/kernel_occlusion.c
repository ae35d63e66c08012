#include "base/reclaim.h"
#include "renderer/cpu/draw_record.h"
#include "renderer/cpu/tile_resolve.h"
#include "renderer/culling/leaf_rows.h"
#include "renderer/culling/occlusion.h"
#include "renderer/frame/depth_key.h"

#include <float.h>

// A GPU may put an edge on the other side of a pixel's centre. So for one, each row is set up in
// several variants, a little moved and resized: it is kept if any shows, and hides only what all
// do.
enum { VARIANTS = 4 };
#define VARIANT_SHIFT (1.0 / 128) // in samples
#define VARIANT_GROWTH 1e-4
#define VARIANT_DEPTH 4e-6 // of the depth of an orthographic view's object

// Leaves wait until they have so many rows, which then arrive from memory together.
enum { BATCH_ROWS = 64 };
_Static_assert((int)LEAF_ROWS <= RUN_ROWS, "a leaf fits a batch");

// A row that showed when it was drawn. Its number is in place of the record's data[0].
typedef struct Candidate {
    Record record;
    uint32_t occluder;
} Candidate;

typedef struct Variant {
    View view;
    Item item;
    Span span;
    PrimitiveSetup setups;
} Variant;

typedef struct Walk {
    Tile tile, scratch;
    Variant variants[VARIANTS];
    OcclusionSweep *sweep;
    PixelRect window;
    size_t tile_count;
    DYN_ARRAY(Candidate) candidates;

    // Of the present occluder.
    const Occluder *occluder;
    Sprites *batch; // its one block takes the rows that wait
    int variant_count;
    uint32_t key_margin; // by which a primitive may be behind the depths, and still be kept
    bool reversed[3];    // along an axis, the second child of a node is the nearer
    uint32_t rows[RUN_ROWS];
    size_t row_count;
} Walk;

// False if the setup has nothing in the tile.
SIMD_INLINE bool record_of(const Walk *walk, const PrimitiveSetup *setups, size_t i,
                           Record *record) {
    const PixelRect window = walk->window;
    const int x = setups->left[i] - window.left, y = setups->top[i] - window.top;
    const int right = setups->right[i] - window.left, bottom = setups->bottom[i] - window.top;
    if (!setups->shown[i] || ((right | bottom | (TILE - 1 - x) | (TILE - 1 - y)) < 0))
        return false;
    const uint32_t where =
        setups->stamp[i]
            ? (uint32_t)setups->stamp[i] << STAMP_SHIFT | (uint32_t)tile_cell(x, y)
            : REFERENCE_TO((uint32_t)MAX(x, 0), (uint32_t)MAX(y, 0), (uint32_t)MIN(right, TILE - 1),
                           (uint32_t)MIN(bottom, TILE - 1));
    *record = (Record){(uint32_t)setups->words[WORD(FootprintHeader, nearest)][i],
                       {walk->rows[i], where}};
    return true;
}

static void draw_setup(Tile *tile, const Variant *variant, size_t i, const Record *record) {
    if (record_is_stamp(record)) {
        draw_stamp(tile, record, BLEND_OPAQUE, 0);
        return;
    }
    const Kernels *kernels = variant->item.kind->kernels();
    int32_t footprint[MOST_WORDS];
    setup_footprint(&variant->setups, i, kernels->words(&variant->item), footprint);
    kernels->raster_function (&variant->item)(tile, &variant->item, footprint,
                                              record_patch(record));
}

// Makes it a candidate unless it is hidden. There is room for it.
SIMD_INLINE bool offer(Walk *walk, Record record) {
    record.key -= walk->key_margin;
    const bool hidden = record.data[1] >> STAMP_SHIFT == 1 && record_is_stamp(&record)
                            ? (int32_t)record.key >= walk->tile.depth[record.data[1] % REFERENCE]
                            : record_hidden(&walk->tile, &record, BLEND_OPAQUE);
    if (!hidden)
        walk->candidates.items[walk->candidates.count++] =
            (Candidate){record, (uint32_t)(walk->occluder - walk->sweep->occluders)};
    return !hidden;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define EACH_CELL(cell, rect)                                                                      \
    for (int x = rect.left; x <= rect.right; x++)                                                  \
        for (int cell = tile_cell(x, rect.top); cell <= tile_cell(x, rect.bottom); cell += STRIP)
// NOLINTEND(bugprone-macro-parentheses)

// Gives each pixel that all the variants cover the farthest of their depths.
static void draw_intersection(Walk *walk, size_t i, const Record records[VARIANTS]) {
    const PrimitiveSetup *setups = &walk->variants->setups;
    const PixelRect window = walk->window;
    const PixelRect rect = {MAX(setups->left[i], window.left) - window.left,
                            MAX(setups->top[i], window.top) - window.top,
                            MIN(setups->right[i], window.right) - window.left,
                            MIN(setups->bottom[i], window.bottom) - window.top};
    int32_t *depth = walk->scratch.depth, *farthest = walk->scratch.kept_depth;
    for (int variant = 0; variant < VARIANTS; variant++) {
        EACH_CELL(cell, rect)
        depth[cell] = KEY_CLEAR;
        draw_setup(&walk->scratch, &walk->variants[variant], i, &records[variant]);
        EACH_CELL(cell, rect)
        farthest[cell] = variant ? MAX(farthest[cell], depth[cell]) : depth[cell];
    }
    EACH_CELL(cell, rect)
    walk->tile.depth[cell] = MIN(walk->tile.depth[cell], farthest[cell]);
}

static void draw_tolerantly(Walk *walk, size_t i) {
    Record records[VARIANTS];
    int showing = 0;
    for (int variant = 0; variant < VARIANTS; variant++)
        showing += record_of(walk, &walk->variants[variant].setups, i, &records[variant]) &&
                   offer(walk, records[variant]);
    if (showing == VARIANTS)
        draw_intersection(walk, i, records);
}

// Tiles are taken in a scattered order, so those that are done stand for the rest.
static bool is_too_costly(const Walk *walk) {
    const OcclusionSweep *sweep = walk->sweep;
    const size_t allowed = sweep->tiles_done + walk->tile_count / 5 + 4;
    return sweep->rows_read > sweep->most / walk->tile_count * MIN(allowed, walk->tile_count);
}

static void draw_batch(Walk *walk) {
    OcclusionSweep *sweep = walk->sweep;
    const size_t count = walk->row_count;
    walk->row_count = 0;
    sweep->rows_read += count;
    if (is_too_costly(walk) || drawing_cancelled(&sweep->plan->drawing) ||
        !DYN_ARRAY_RESERVE(&walk->candidates, walk->candidates.count + VARIANTS * count))
        sweep->failed = true;
    if (sweep->failed || !count)
        return;
    subset_gather(walk->occluder->indexed, walk->batch, 0, walk->rows, count);
    for (Variant *own = walk->variants; own < walk->variants + walk->variant_count; own++) {
        own->span.rows = (uint32_t)count;
        own->item.kind->kernels()->setup(&own->setups, &own->span, 0, count);
    }
    for (size_t i = 0; sweep->tolerant && i < count; i++)
        draw_tolerantly(walk, i);
    for (size_t i = 0; !sweep->tolerant && i < count; i++) {
        Record record;
        if (record_of(walk, &walk->variants->setups, i, &record) && offer(walk, record))
            draw_setup(&walk->tile, walk->variants, i, &record);
    }
}

// Whether some pixel of the rectangle is beyond this key.
SIMD_INLINE bool rect_is_open(const Tile *tile, PixelRect rect, int32_t key) {
    const Ints across = LANE_NUMBERS & (STRIP - 1), down = LANE_NUMBERS / STRIP;
    const int left = rect.left - tile->left, right = rect.right - tile->left;
    const int top = rect.top - tile->top, bottom = rect.bottom - tile->top;
    for (int x = left & -STRIP; x <= right; x += STRIP) {
        Ints farthest = {0};
        for (int y = top, cell = tile_cell(x, top); y <= bottom;
             y += BLOCK_HEIGHT, cell += SIMD_WIDTH)
            farthest = ints_max(farthest, ints_load(tile->depth + cell) & (down + y <= bottom));
        if (mask_bits((key < farthest) & (across + x >= left) & (across + x <= right)))
            return true;
    }
    return false;
}

static void add_leaf(Walk *walk, const IndexNode *leaf, size_t first, const NodeBounds *bounds) {
    const IndexedItem *indexed = walk->occluder->indexed;
    const GatheredColumn *positions = indexed->columns.items;
    const size_t count = leaf->end - first;
    uint32_t rows[LEAF_ROWS + SIMD_WIDTH];
    const LeafRows all = {leaf, indexed->index->rows + first, indexed->index->cells + first, count};
    const size_t open = keep_open_rows(&walk->tile, &walk->occluder->projection,
                                       &walk->variants->item, walk->key_margin, all, bounds, rows);
    if (walk->row_count + open > RUN_ROWS)
        draw_batch(walk);
    for (size_t i = 0; i < open; i++) {
        const char *start = positions->starts[rows[i] / BLOCK_ROWS];
        if (!start)
            continue;
        __builtin_prefetch(start + rows[i] % BLOCK_ROWS * positions->row_size, 0, 2);
        walk->rows[walk->row_count++] = rows[i];
    }
    if (walk->row_count >= BATCH_ROWS)
        draw_batch(walk);
}

static void visit(Walk *walk, const IndexNode *node, size_t first) {
    const RowIndex *index = walk->occluder->indexed->index;
    const IndexNode *second = index->nodes + node->second;
    if (node->second) {
        prefetch((uintptr_t)second, 2 * sizeof *second);
        prefetch((uintptr_t)(node + 1), 2 * sizeof *node);
    } else {
        prefetch((uintptr_t)(index->cells + first), (node->end - first) * sizeof *index->cells);
        prefetch((uintptr_t)(index->rows + first), (node->end - first) * sizeof *index->rows);
    }
    const NodeBounds bounds = node_bounds(&walk->occluder->projection, node, walk->window);
    if (bounds.overlap == OVERLAP_NONE || walk->sweep->failed)
        return;
    const float nearest =
        bounds.nearest > -FLT_MAX ? (float)MIN(bounds.nearest, FLT_MAX) : -FLT_MAX;
    const uint32_t key = depth_key(&walk->variants->item, nearest) - walk->key_margin;
    if (!rect_is_open(&walk->tile, bounds.rect, (int32_t)key))
        return;
    if (!node->second) {
        add_leaf(walk, node, first, &bounds);
    } else if (walk->reversed[node->axis]) {
        visit(walk, second, node[1].end);
        visit(walk, node + 1, first);
    } else {
        visit(walk, node + 1, first);
        visit(walk, second, node[1].end);
    }
}

static void vary(Variant *variant, const Occluder *occluder, int number) {
    const double right = number & 1 ? 1 : -1, down = number & 2 ? 1 : -1;
    variant->view.center[0] += right * VARIANT_SHIFT;
    variant->view.center[1] += down * VARIANT_SHIFT;
    variant->item.size_scale *= 1 + right * down * VARIANT_GROWTH;
    const IndexNode *root = occluder->indexed->index->nodes;
    const NodeProjection *projection = &occluder->projection;
    double depth = fabs(projection->offset[2]);
    for (int i = 0; i < 3; i++)
        depth += fabs(projection->matrix[2][i]) * MAX(-root->min[i], root->max[i]);
    if (!projection->perspective)
        variant->span.offset[2] += (float)(right * depth * VARIANT_DEPTH);
}

static bool take_occluder(Walk *walk, const Occluder *occluder) {
    const IndexedItem *indexed = occluder->indexed;
    mem_release(walk->batch);
    walk->occluder = occluder;
    walk->batch = sprites_copy_empty(indexed->whole, BLOCK_ROWS);
    walk->key_margin = (indexed->item->rank_mask + 1) * (walk->sweep->tolerant ? 16 : 2);
    for (int i = 0; i < walk->variant_count; i++) {
        Variant *variant = &walk->variants[i];
        variant->view = *indexed->item->view;
        variant->item = *indexed->item;
        variant->item.view = &variant->view;
        variant->item.now.sprites = walk->batch;
        variant->span = indexed->pattern;
        variant->span.item = &variant->item;
        variant->span.first = 0;
        if (walk->sweep->tolerant)
            vary(variant, occluder, i);
    }
    return walk->batch && subset_make_room(indexed, walk->batch, 0, RUN_ROWS);
}

static void walk_occluder(Walk *walk, const Occluder *occluder) {
    const NodeProjection *projection = &occluder->projection;
    const IndexNode *root = occluder->indexed->index->nodes;
    if (node_bounds(projection, root, walk->window).overlap == OVERLAP_NONE)
        return;
    if (walk->occluder != occluder && !take_occluder(walk, occluder)) {
        walk->sweep->failed = true;
        return;
    }
    const double slope = projection->perspective ? 1 / projection->focal : 0;
    const double ray[] = {(walk->tile.left + TILE / 2.0 - projection->center[0]) * slope,
                          (walk->tile.top + TILE / 2.0 - projection->center[1]) * slope, 1};
    const double(*matrix)[3] = projection->matrix;
    for (int i = 0; i < 3; i++)
        walk->reversed[i] = dot3(ray, (double[]){matrix[0][i], matrix[1][i], matrix[2][i]}) < 0;
    visit(walk, root, 0);
    draw_batch(walk);
}

static void walk_tile(Walk *walk, int column, int row, RowList *found) {
    OcclusionSweep *sweep = walk->sweep;
    Tile *tile = &walk->tile;
    tile->left = walk->scratch.left = column * TILE;
    tile->top = walk->scratch.top = row * TILE;
    tile->width = MIN(TILE, sweep->plan->width - tile->left);
    tile->height = MIN(TILE, sweep->plan->height - tile->top);
    walk->window = (PixelRect){tile->left, tile->top, tile->left + tile->width - 1,
                               tile->top + tile->height - 1};
    walk->candidates.count = 0;
    plane_start(tile, tile->depth, KEY_CLEAR, 0);
    for (size_t i = 0; i < sweep->count && !sweep->failed; i++)
        walk_occluder(walk, &sweep->occluders[i]);
    for (size_t i = 0; i < walk->candidates.count; i++) {
        const Candidate *candidate = &walk->candidates.items[i];
        if (!record_hidden(tile, &candidate->record, BLEND_OPAQUE) &&
            !DYN_ARRAY_PUSH(&found[candidate->occluder], candidate->record.data[0]))
            sweep->failed = true;
    }
}

void KERNEL(find_unoccluded)(void *context, size_t task) {
    OcclusionSweep *sweep = context;
    const bool before = mem_optional(true);
    const size_t columns = (size_t)(sweep->plan->width + TILE - 1) / TILE;
    Walk walk = {.sweep = sweep,
                 .tile_count = columns * ((size_t)(sweep->plan->height + TILE - 1) / TILE),
                 .variant_count = sweep->tolerant ? VARIANTS : 1};
    walk.tile.depth_only = walk.scratch.depth_only = true;
    for (size_t taken; !sweep->failed && (taken = sweep->next_tile++) < walk.tile_count;) {
        const size_t tile = (size_t)(taken * (uint64_t)2654435761 % walk.tile_count); // a prime
        walk_tile(&walk, (int)(tile % columns), (int)(tile / columns),
                  sweep->found + task * sweep->count);
        sweep->tiles_done++;
    }
    mem_release(walk.batch);
    DYN_ARRAY_FINISH(&walk.candidates);
    mem_optional(before);
}
