// The second phase: a tile's records to its pixels. Opaque and alpha records are drawn from near to
// far, so that those which are hidden cost one test.
#include "renderer/cpu/alpha_depth_draw.h"
#include "renderer/cpu/draw_record.h"
#include "renderer/cpu/k_buffer_draw.h"
#include "renderer/cpu/tile_resolve.h"
#include "renderer/effects/shadows/deferred_light.h"
#include "renderer/frame/depth_key.h"

enum { BUCKET_RECORDS = 16, MANY_ITEMS = 256, INFINITE_BITS = 0x7f800000 };

// Walks one tile's segments through all the slices.
typedef struct Cursor {
    const BinnedFrame *work;
    size_t tile, slice;
    const Segment *segment; // NULL at the end
} Cursor;

static void cursor_advance(Cursor *cursor) {
    cursor->segment = cursor->segment ? cursor->segment->next : NULL;
    while (!cursor->segment && cursor->slice < cursor->work->slices.count)
        cursor->segment = cursor->work->slices.items[cursor->slice++].bins[cursor->tile].first;
}

static const Segment *cursor_next(Cursor cursor) {
    cursor_advance(&cursor);
    return cursor.segment;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these declare names
// For each segment of the pass that a cursor is at, and for each record of those.
#define EACH_SEGMENT(at, start)                                                                    \
    for (Cursor at = *(start); at.segment && at.segment->pass == (start)->segment->pass;           \
         cursor_advance(&at))
#define EACH_RECORD(type, record, start)                                                           \
    EACH_SEGMENT(at, start)                                                                        \
    for (const type *record = (const void *)at.segment->records,                                   \
                    *last = record + at.segment->size / sizeof(type);                              \
         record < last; record++)
// NOLINTEND(bugprone-macro-parentheses)

// The next segment arrives from memory while this one is read.
SIMD_INLINE void prefetch_after(const Segment *segment, const void *record) {
    if (segment->next)
        __builtin_prefetch((const char *)segment->next + ((const char *)record - segment->records));
}

// With `ordered`, the scratch gets OrderedRecords.
SIMD_INLINE void fill_buckets(Buckets *buckets, const Cursor *cursor, void *scratch, bool ordered) {
    size_t total = 0;
    EACH_SEGMENT(at, cursor)
    total += at.segment->size / sizeof(Record);
    const DepthRange depths = cursor->work->depths[cursor->segment->pass];
    const size_t count = buckets->count = MIN(total / BUCKET_RECORDS + 1, MOST_BUCKETS);
    const float nearest = key_depth((uint32_t)depths.least), last = (float)(count - 1);
    const float per_depth = (float)count / (key_depth((uint32_t)depths.most) - nearest);
    uint32_t *restrict starts = buckets->starts;
    uint32_t *restrict places = (uint32_t *)((OrderedRecord *)scratch + total);
    size_t done = 0;
    EACH_SEGMENT(at, cursor) {
        const Record *records = (const void *)at.segment->records;
        const size_t length = at.segment->size / sizeof(Record);
        for (size_t i = 0; i < length; i += 5)
            prefetch_after(at.segment, &records[i]);
        for (size_t i = 0; i < length; i++) {
            float place = (key_depth(records[i].key) - nearest) * per_depth;
            places[done + i] = (uint32_t)(int32_t)(place < last ? place : last);
        }
        done += length;
    }
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (size_t i = 0; i < total; i++)
        starts[places[i]]++;
    for (size_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    int32_t order = 0;
    EACH_RECORD(Record, record, cursor) {
        const size_t place = --starts[*places++];
        if (ordered)
            ((OrderedRecord *)scratch)[place] = (OrderedRecord){*record, ++order};
        else
            ((Record *)scratch)[place] = *record;
    }
}

// Where the records are of many objects, what shades each lies far out in memory too.
static void prefetch_items(const BinnedFrame *work, const Record *records, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!record_is_stamp(&records[i])) {
            const Item *item = work->stores[records[i].data[0]].item;
            __builtin_prefetch(&item->view);
            __builtin_prefetch(&item->now.sprites->style.shape);
        }
}

// Closes up the alpha records that may show, and returns their number. Their footprints are sent
// for.
SIMD_INLINE size_t keep_visible(const Tile *tile, const BinnedFrame *work, Record *records,
                                size_t count) {
    size_t kept = 0;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t shown = 0; // so that no store waits for a test
        for (size_t i = 0; i < MIN(count - first, 64); i++)
            shown |= (uint64_t)!record_hidden(tile, &records[first + i], BLEND_ALPHA) << i;
        for (; shown; shown &= shown - 1)
            records[kept++] = records[first + (size_t)__builtin_ctzll(shown)];
    }
    if (work->plan->items.count > MANY_ITEMS)
        prefetch_items(work, records, kept);
    for (size_t i = 0; i < kept; i++)
        if (!record_is_stamp(&records[i]))
            __builtin_prefetch(record_footprint(work, &records[i]));
    return kept;
}

static const Patch WHOLE_TILE = {.right = TILE / STRIP - 1, .bottom = TILE - 1};

// A reference that is hidden in all of the tile tells that every farther one is.
static bool patch_is_whole(const Tile *tile, Patch patch) {
    return !patch.left && !patch.top && (patch.right + 1) * STRIP >= tile->width &&
           patch.bottom + 1 >= tile->height;
}

// Draws those of a few sorted records that may show. Returns the key at which later ones cannot.
SIMD_INLINE uint32_t draw_group(Tile *tile, const BinnedFrame *work, const OrderedRecord *group,
                                size_t count, uint32_t horizon) {
    unsigned kept = group_may_show(tile, group, count, horizon);
    const Record *lead = &group->record;
    if (!kept && !record_is_stamp(lead) && patch_is_whole(tile, record_patch(lead)))
        return MIN(horizon, lead->key);
    for (unsigned left = kept; left; left &= left - 1)
        if (!record_is_stamp(&group[__builtin_ctz(left)].record))
            __builtin_prefetch(record_footprint(work, &group[__builtin_ctz(left)].record));
    for (; kept; kept &= kept - 1) {
        const OrderedRecord *next = &group[__builtin_ctz(kept)];
        tile->order = next->order;
        if (record_is_stamp(&next->record))
            draw_stamp(tile, &next->record, BLEND_OPAQUE, 0);
        else
            draw_reference(tile, work, &next->record);
    }
    return horizon;
}

static void draw_sorted(Tile *tile, const Cursor *cursor, OrderedRecord *scratch) {
    const BinnedFrame *work = cursor->work;
    plane_fill(tile->owner, 0); // what earlier waves drew is older than all of these
    Buckets buckets;
    fill_buckets(&buckets, cursor, scratch, true);
    const size_t count = buckets.starts[buckets.count];
    uint32_t horizon = UINT32_MAX;
    for (size_t first = 0; first < count && !work_stopped(work); first += GROUP)
        horizon = draw_group(tile, work, scratch + first, MIN(count - first, GROUP), horizon);
}

SIMD_INLINE void draw_in_order(Tile *tile, const Cursor *cursor, bool colored) {
    EACH_SEGMENT(at, cursor) {
        const Record *records = (const void *)at.segment->records;
        const size_t count = at.segment->size / sizeof(Record);
        const uintptr_t ahead = (uintptr_t)cursor_next(at); // which may be twice as long
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch((const void *)(ahead + i * 2 * sizeof(Record))); // NOLINT
            draw_newest_stamp(tile, &records[i], colored);
        }
    }
}

static void draw_opaque(Tile *tile, const Cursor *cursor, void *scratch) {
    const BinnedFrame *work = cursor->work;
    start_depths(tile);
    // A stamp costs less to draw than to sort.
    if (work->depths[cursor->segment->pass].references)
        draw_sorted(tile, cursor, scratch);
    else if (tile->depth_only)
        draw_in_order(tile, cursor, false);
    else
        draw_in_order(tile, cursor, true);
}

static bool tile_is_full(const Tile *tile) {
    return patch_hidden(tile, WHOLE_TILE, 1, BLEND_ALPHA);
}

// Does the step ALPHA_BLEND.
static void blend_sorted(Tile *tile, const BinnedFrame *work, const Buckets *buckets,
                         Record *scratch) {
    Record *spare = scratch + buckets->starts[buckets->count];
    tile->step = ALPHA_BLEND;
    size_t unchecked = 0;
    bool done = false;
    for (size_t bucket = 0; bucket < buckets->count && !done; bucket++) {
        Record *records = scratch + buckets->starts[bucket];
        size_t count = buckets->starts[bucket + 1] - buckets->starts[bucket];
        size_t kept = keep_visible(tile, work, records, count);
        records = sort_bucket(records, spare, kept);
        for (size_t i = 0; i < kept && !done; i++) {
            if (record_is_stamp(&records[i])) {
                draw_stamp(tile, &records[i], BLEND_ALPHA, 0);
                continue;
            }
            draw_reference(tile, work, &records[i]);
            done = (i + 1) % FULL_CHECK == 0 && (tile_is_full(tile) || work_stopped(work));
        }
        unchecked += count;
        if (unchecked >= FULL_CHECK) {
            done = (!kept && tile_is_full(tile)) || work_stopped(work);
            unchecked = 0;
        }
    }
}

// Whether anything after the cursor's pass reads the depths of this tile.
static bool depths_are_read(const Cursor *cursor) {
    const Plan *plan = cursor->work->plan;
    const Pass *passes = plan->passes.items, *own = &passes[cursor->segment->pass];
    if (plan->drawing.depth)
        return true;
    for (const Pass *pass = own; pass < passes + plan->passes.count && pass->layer == own->layer;
         pass++)
        if (pass->kind == PASS_DENSITY || pass->end_span > cursor->work->end_span)
            return true;
    Cursor next = *cursor;
    while (next.segment && &passes[next.segment->pass] == own)
        cursor_advance(&next);
    return next.segment && passes[next.segment->pass].layer == own->layer;
}

// With `split`, the solid pixels have written their depths.
static void blend_buckets(Tile *tile, const BinnedFrame *work, const Buckets *buckets,
                          Record *scratch, bool split) {
    if (split)
        blend_with_depths(tile, work, buckets, scratch, ALPHA_SPLIT);
    else
        blend_sorted(tile, work, buckets, scratch);
}

// Does the stage PEEL_FILL, from the oldest record to the newest.
static void fill_layers(Tile *tile, const Cursor *cursor) {
    const BinnedFrame *work = cursor->work;
    const int32_t horizon = find_horizon(tile, work, ALPHA_BLEND);
    tile->peel = PEEL_FILL;
    EACH_RECORD(Record, record, cursor) {
        if (record_is_peeled(work, record) && !work_stopped(work))
            peel_record(tile, work, record, horizon);
    }
    sum_layers(tile->k_buffer);
}

static bool has_peeled_records(const BinnedFrame *work, const Record *records, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (record_is_peeled(work, &records[i]))
            return true;
    return false;
}

// From front to back: what is seen through the layers, the layers, and what lies behind the last.
static void blend_peeled(Tile *tile, const Cursor *cursor, Buckets *buckets, Record *scratch,
                         bool split) {
    const BinnedFrame *work = cursor->work;
    find_layers(tile, work, buckets, scratch);
    fill_layers(tile, cursor);
    tile->peel = PEEL_THROUGH;
    blend_buckets(tile, work, buckets, scratch, split);
    lay_layers_behind(tile);
    if (tile->k_buffer->count < PEEL_COUNT)
        return;
    memcpy(tile->depth, tile->kept_depth, sizeof tile->depth);
    fill_buckets(buckets, cursor, scratch, false);
    tile->peel = PEEL_BEHIND;
    blend_buckets(tile, work, buckets, scratch, split);
    tile->peel = PEEL_THROUGH;
}

static void draw_alpha(Tile *tile, const Cursor *cursor, const Pass *pass, Record *scratch) {
    const BinnedFrame *work = cursor->work;
    plane_fill(tile->red_blue, 0);
    plane_start(tile, tile->green_alpha, 0, UINT32_MAX);
    Buckets buckets;
    fill_buckets(&buckets, cursor, scratch, false);
    const size_t count = buckets.starts[buckets.count];
    const bool peels = pass->layer->peeled && has_peeled_records(work, scratch, count);
    const bool split =
        pass->solids == SOLIDS_CROSSING && write_solid_depths(tile, work, scratch, count);
    if (peels || split) {
        start_depths(tile);
        memcpy(tile->kept_depth, tile->depth, sizeof tile->depth);
    }
    if (peels) {
        tile->k_buffer->layer = pass->layer;
        blend_peeled(tile, cursor, &buckets, scratch, split);
    } else if (pass->solids == SOLIDS_SORTED && depths_are_read(cursor)) {
        start_depths(tile);
        blend_with_depths(tile, work, &buckets, scratch, ALPHA_SORTED);
    } else {
        blend_buckets(tile, work, &buckets, scratch, split);
    }
    if (peels || split)
        memcpy(tile->depth, tile->kept_depth, sizeof tile->depth);
    resolve_alpha(tile);
}

static void draw_additive(Tile *tile, const Cursor *cursor) {
    enum { AHEAD = 4 };
    const BinnedFrame *work = cursor->work;
    EACH_RECORD(EmissionRecord, lit, cursor) {
        prefetch_after(at.segment, lit);
        if (record_is_stamp(&lit->record)) {
            draw_stamp(tile, &lit->record, BLEND_ADDITIVE, lit->emission);
            continue;
        }
        if (last - lit > AHEAD && !record_is_stamp(&lit[AHEAD].record))
            __builtin_prefetch(record_footprint(work, &lit[AHEAD].record));
        if (!work_stopped(work) &&
            !(tile->has_depth && record_hidden(tile, &lit->record, BLEND_ADDITIVE)))
            draw_reference(tile, work, &lit->record);
    }
}

static void store_distances(const Tile *tile, const Layer *layer, float *rows, size_t stride) {
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < tile->width; x++) {
            uint32_t key = (uint32_t)tile->depth[tile_cell(x, y)];
            if (key != KEY_CLEAR)
                rows[(size_t)y * stride + (size_t)x] = layer_distance(layer, key);
        }
}

// Gives the coarse depth's cells the farthest depth in each alone.
static void store_coarse_depth(Tile *tile, const CoarseDepth *coarse) {
    const int shift = coarse->shift, size = 1 << shift;
    const int across = (tile->width + size - 1) >> shift, down = (tile->height + size - 1) >> shift;
    int32_t *cells = coarse->cells + (tile->top >> shift) * coarse->columns + (tile->left >> shift);
    // Each doubling leaves the farthest of a square in its top left pixel.
    const bool drawn = tile->has_depth;
    if (drawn) // a later wave still needs the depths, but not the owners
        memcpy(tile->owner, tile->depth, sizeof tile->depth);
    for (int half = 1; drawn && half < size; half *= 2) {
        const int right = tile_cell(half, 0) - tile_cell(0, 0), below = half * STRIP;
        const int end = tile_cell(TILE - 2 * half, TILE - 2 * half) + 1;
        for (int cell = tile_cell(0, 0); cell < end; cell += SIMD_WIDTH) {
            int32_t *at = tile->owner + cell;
            Ints upper = ints_max(ints_load(at), ints_load(at + right));
            Ints lower = ints_max(ints_load(at + below), ints_load(at + below + right));
            ints_store(at, ints_max(upper, lower));
        }
    }
    const int columns = coarse->columns;
    for (int y = 0; y < down; y++, cells += columns) {
        for (int x = 0; !drawn && x < across; x++)
            cells[x] = KEY_CLEAR;
        for (int x = 0; drawn && x < across; x++)
            cells[x] = tile->owner[tile_cell(x << shift, y << shift)];
    }
}

static void fill_rows(const Tile *tile, void *rows, size_t stride, uint32_t value) {
    const int width = tile->width;
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < width; x++)
            memcpy((uint32_t *)rows + (size_t)y * stride + (size_t)x, &value, sizeof value);
}

// Where a tile's top left pixel is in a sweep's rows.
static size_t tile_offset(const TileSweep *sweep, const Tile *tile) {
    return (size_t)(tile->top - sweep->stretch.top) * (size_t)sweep->work->plan->width +
           (size_t)tile->left;
}

static bool *tile_keyed(const TileSweep *sweep, const Tile *tile) {
    return &sweep->work->keyed[tile->top / TILE * sweep->work->columns + tile->left / TILE];
}

// Takes up the picture as the earlier passes left it. One that stays `empty` needs no colours.
static void start_tile(const TileSweep *sweep, TileState *state, bool empty) {
    const Plan *plan = sweep->work->plan;
    const RowRange *stretch = &sweep->stretch;
    Tile *tile = &state->tile;
    const size_t stride = (size_t)plan->width, at = tile_offset(sweep, tile);
    const bool first = !sweep->first_pass, last = sweep->end_pass == plan->passes.count;
    state->layer = first ? NULL : plan->passes.items[sweep->first_pass - 1].layer;
    state->emitting = NULL;
    state->distances = !stretch->distances ? NULL
                       : sweep->continued  ? (float *)(state + 1)
                                           : stretch->distances + at;
    state->stride = sweep->continued ? TILE : stride;
    if (state->distances && (first || sweep->continued))
        fill_rows(tile, state->distances, state->stride, INFINITE_BITS);
    tile->step = ALPHA_BLEND;
    tile->depth_only = plan->depth_only || sweep->work->prepass_stride;
    if (!empty && !tile->depth_only && first)
        plane_fill(tile->color, color_premultiply(plan->frame->setting.background));
    else if (!empty && !tile->depth_only)
        plane_exchange(tile, tile->color, stretch->color + at, stride, false);
    tile->peel = PEEL_NONE;
    if (sweep->continued)
        tile->k_buffer = (KBuffer *)(void *)((char *)(state + 1) + kept_distances_size(sweep));
    tile->has_depth = !first && *tile_keyed(sweep, tile) && !(empty && last) &&
                      plan->passes.items[sweep->first_pass].layer == state->layer;
    if (tile->has_depth) {
        plane_start(tile, tile->depth, KEY_CLEAR, 0);
        plane_exchange(tile, tile->depth, stretch->keys + at, stride, false);
    }
}

// Emission is summed until its pass is over, which may be in a later wave.
static void begin_pass(TileState *state, const Pass *pass) {
    if (state->emitting == pass)
        return;
    if (state->emitting)
        resolve_emission(&state->tile);
    state->emitting = pass && pass->kind == PASS_ADDITIVE ? pass : NULL;
    for (int channel = 0; state->emitting && channel < 3; channel++)
        plane_fill(state->tile.emission[channel], 0);
}

static void draw_passes(const TileSweep *sweep, TileState *state, Cursor cursor, Record *scratch) {
    const Plan *plan = sweep->work->plan;
    const Pass *passes = plan->passes.items;
    Tile *tile = &state->tile;
    while (cursor.segment && cursor.segment->pass < sweep->end_pass) {
        const Pass *pass = &passes[cursor.segment->pass];
        begin_pass(state, pass);
        tile->has_depth &= pass->layer == state->layer;
        tile->peel = pass->layer == state->layer ? tile->peel : PEEL_NONE;
        state->layer = pass->layer;
        if (pass->kind == PASS_OPAQUE)
            draw_opaque(tile, &cursor, scratch);
        else if (pass->kind == PASS_ALPHA)
            draw_alpha(tile, &cursor, pass, scratch);
        else
            draw_additive(tile, &cursor);
        if (pass->kind == PASS_OPAQUE && plan->frame->setting.shadows > 0 && !plan->depth_only &&
            sweep->work->shadow_maps)
            KERNEL(light_tile)(tile, plan, pass, sweep->work->shadow_maps);
        if (pass_writes_depth(pass) && tile->has_depth && state->distances)
            store_distances(tile, pass->layer, state->distances, state->stride);
        while (cursor.segment && &passes[cursor.segment->pass] == pass)
            cursor_advance(&cursor);
    }
}

// Gives the picture the distances that a kept tile has gathered.
static void store_kept_distances(const TileSweep *sweep, const TileState *state) {
    float *rows = sweep->stretch.distances + tile_offset(sweep, &state->tile);
    for (int y = 0; y < state->tile.height; y++, rows += sweep->work->plan->width)
        for (int x = 0; x < state->tile.width; x++)
            if (!sweep->first_pass || state->distances[y * TILE + x] != INFINITY)
                rows[x] = state->distances[y * TILE + x];
}

static void finish_tile(const TileSweep *sweep, TileState *state, bool empty) {
    const Plan *plan = sweep->work->plan;
    const RowRange *stretch = &sweep->stretch;
    Tile *tile = &state->tile;
    const size_t stride = (size_t)plan->width, at = tile_offset(sweep, tile);
    begin_pass(state, NULL);
    if (state->started && state->distances)
        store_kept_distances(sweep, state);
    if (!empty && !plan->depth_only)
        plane_exchange(tile, tile->color, stretch->color + at, stride, true);
    else if (!sweep->first_pass && !plan->depth_only)
        fill_rows(tile, stretch->color + at, stride,
                  color_premultiply(plan->frame->setting.background));
    if (sweep->end_pass == plan->passes.count)
        return;
    const bool same_layer = plan->passes.items[sweep->end_pass].layer == state->layer;
    for (size_t i = 0; same_layer && tile->peel != PEEL_NONE && i < stretch->front_count; i++)
        store_front(tile, stretch->fronts[i].key, stretch->fronts[i].colors + at, stride);
    bool *keyed = tile_keyed(sweep, tile);
    if (tile->has_depth && same_layer)
        plane_exchange(tile, tile->depth, stretch->keys + at, stride, true);
    else if (*keyed || !sweep->first_pass)
        fill_rows(tile, stretch->keys + at, stride, KEY_CLEAR);
    *keyed = tile->has_depth && same_layer;
}

void KERNEL(draw_tiles)(void *context, size_t index) {
    TileSweep *sweep = context;
    const BinnedFrame *work = sweep->work;
    Record *scratch = sweep->scratch[index];
    TileState own;
    KBuffer k_buffer;
    own.started = false;
    for (; index < sweep->tile_count && !work_stopped(work); index = sweep->next++) {
        Cursor cursor = {.work = work, .tile = (uint32_t)sweep->tiles[index]};
        TileState *state = kept_tile(work, cursor.tile);
        state = state ? state : &own;
        Tile *tile = &state->tile;
        tile->left = (int)cursor.tile % work->columns * TILE;
        tile->top = (int)cursor.tile / work->columns * TILE;
        tile->width = MIN(TILE, work->plan->width - tile->left);
        tile->height = MIN(TILE, work->plan->height - tile->top);
        do
            cursor_advance(&cursor);
        while (cursor.segment && cursor.segment->pass < sweep->first_pass);
        const bool empty = !state->started && !sweep->continued &&
                           (!cursor.segment || cursor.segment->pass >= sweep->end_pass);
        if (!state->started) {
            tile->k_buffer = &k_buffer;
            start_tile(sweep, state, empty);
        }
        draw_passes(sweep, state, cursor, scratch);
        if (sweep->coarse.cells)
            store_coarse_depth(tile, &sweep->coarse);
        if (!sweep->continued && !work->prepass_stride)
            finish_tile(sweep, state, empty);
        state->started = sweep->continued;
    }
}
