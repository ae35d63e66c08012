// The second phase: a tile's records to its pixels. Opaque and alpha records are drawn from near to
// far, so that those which are hidden cost one test.
#include "renderer/cpu/alpha_depth_draw.h"
#include "renderer/cpu/draw_record.h"
#include "renderer/cpu/tile_resolve.h"
#include "renderer/frame/depth_key.h"

enum { BUCKET_RECORDS = 16 };

// Walks one tile's segments through all the slices.
typedef struct Cursor {
    const BinnedFrame *work;
    size_t tile, slice;
    const Segment *segment; // NULL at the end
} Cursor;

static void cursor_advance(Cursor *cursor) {
    cursor->segment = cursor->segment ? cursor->segment->next : NULL;
    while (!cursor->segment && cursor->slice < cursor->work->slice_count)
        cursor->segment = cursor->work->slices[cursor->slice++].bins[cursor->tile].first;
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

static void fill_buckets(Buckets *buckets, const Cursor *cursor, Record *scratch) {
    size_t total = 0;
    EACH_SEGMENT(at, cursor)
    total += at.segment->size / sizeof(Record);
    const DepthRange depths = cursor->work->depths[cursor->segment->pass];
    const size_t count = buckets->count = MIN(total / BUCKET_RECORDS + 1, MOST_BUCKETS);
    const float nearest = key_depth((uint32_t)depths.least), last = (float)(count - 1);
    const float per_depth = (float)count / (key_depth((uint32_t)depths.most) - nearest);
    uint32_t *restrict starts = buckets->starts, *restrict places = (uint32_t *)(scratch + total);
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
    EACH_RECORD(Record, record, cursor)
    scratch[--starts[*places++]] = *record;
}

// Closes up those before the horizon that may show, and returns their number. Their footprints are
// sent for.
SIMD_INLINE size_t keep_visible(const Tile *tile, const BinnedFrame *work, Record *records,
                                size_t count, uint32_t horizon, Blend blend) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Record record = records[i];
        records[kept] = record;
        kept += record.key < horizon && !record_hidden(tile, &record, blend);
    }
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

static void draw_opaque(Tile *tile, const Cursor *cursor, Record *scratch) {
    const BinnedFrame *work = cursor->work;
    plane_start(tile, tile->depth, KEY_CLEAR, 0);
    tile->has_depth = true;
    if (!work->depths[cursor->segment->pass]
             .references) { // a stamp costs less to draw than to sort
        EACH_RECORD(Record, record, cursor) {
            prefetch_after(at.segment, record);
            draw_stamp(tile, record, BLEND_OPAQUE, 0, true);
        }
        return;
    }
    Buckets buckets;
    fill_buckets(&buckets, cursor, scratch);
    const size_t count = buckets.starts[buckets.count];
    uint32_t horizon = UINT32_MAX;
    for (size_t first = 0; first < count && !work_stopped(work); first += BUCKET_RECORDS) {
        Record *records = scratch + first;
        const Record lead = *records;
        size_t kept = keep_visible(tile, work, records, MIN(count - first, BUCKET_RECORDS), horizon,
                                   BLEND_OPAQUE);
        if (!kept && !record_is_stamp(&lead) && patch_is_whole(tile, record_patch(&lead)))
            horizon = MIN(horizon, lead.key);
        for (size_t i = 0; i < kept; i++)
            if (record_is_stamp(&records[i]))
                draw_stamp(tile, &records[i], BLEND_OPAQUE, 0, false);
            else
                draw_reference(tile, work, &records[i]);
    }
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
        size_t kept = keep_visible(tile, work, records, count, UINT32_MAX, BLEND_ALPHA);
        records = sort_near_to_far(records, spare, kept);
        for (size_t i = 0; i < kept && !done; i++) {
            if (record_is_stamp(&records[i])) {
                draw_stamp(tile, &records[i], BLEND_ALPHA, 0, false);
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
        if (pass->kind == PASS_DENSITY)
            return true;
    Cursor next = *cursor;
    while (next.segment && &passes[next.segment->pass] == own)
        cursor_advance(&next);
    return next.segment && passes[next.segment->pass].layer == own->layer;
}

static void draw_alpha(Tile *tile, const Cursor *cursor, Solids solids, Record *scratch) {
    const BinnedFrame *work = cursor->work;
    plane_fill(tile->red_blue, 0);
    plane_start(tile, tile->green_alpha, 0, UINT32_MAX);
    Buckets buckets;
    fill_buckets(&buckets, cursor, scratch);
    const size_t count = buckets.starts[buckets.count];
    if (solids == SOLIDS_SORTED && depths_are_read(cursor)) {
        start_depths(tile);
        blend_with_depths(tile, work, &buckets, scratch, ALPHA_SORTED);
    } else if (solids == SOLIDS_CROSSING && write_solid_depths(tile, work, scratch, count)) {
        memcpy(tile->kept_depth, tile->depth, sizeof tile->depth);
        blend_with_depths(tile, work, &buckets, scratch, ALPHA_SPLIT);
        memcpy(tile->depth, tile->kept_depth, sizeof tile->depth);
    } else {
        blend_sorted(tile, work, &buckets, scratch);
    }
    resolve_alpha(tile);
}

static void draw_additive(Tile *tile, const Cursor *cursor) {
    enum { AHEAD = 4 };
    const BinnedFrame *work = cursor->work;
    for (int channel = 0; channel < 3; channel++)
        plane_fill(tile->emission[channel], 0);
    EACH_RECORD(EmissionRecord, lit, cursor) {
        prefetch_after(at.segment, lit);
        if (record_is_stamp(&lit->record)) {
            draw_stamp(tile, &lit->record, BLEND_ADDITIVE, lit->emission, false);
            continue;
        }
        if (last - lit > AHEAD && !record_is_stamp(&lit[AHEAD].record))
            __builtin_prefetch(record_footprint(work, &lit[AHEAD].record));
        if (!work_stopped(work) &&
            !(tile->has_depth && record_hidden(tile, &lit->record, BLEND_ADDITIVE)))
            draw_reference(tile, work, &lit->record);
    }
    resolve_emission(tile);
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
    for (int half = 1; tile->has_depth && half < size; half *= 2) {
        const int right = tile_cell(half, 0) - tile_cell(0, 0), below = half * STRIP;
        const int end = tile_cell(TILE - 2 * half, TILE - 2 * half) + 1;
        for (int cell = tile_cell(0, 0); cell < end; cell += SIMD_WIDTH) {
            int32_t *at = tile->depth + cell;
            Ints upper = ints_max(ints_load(at), ints_load(at + right));
            Ints lower = ints_max(ints_load(at + below), ints_load(at + below + right));
            ints_store(at, ints_max(upper, lower));
        }
    }
    for (int y = 0; y < down; y++)
        for (int x = 0; x < across; x++)
            cells[y * coarse->columns + x] =
                tile->has_depth ? tile->depth[tile_cell(x << shift, y << shift)] : KEY_CLEAR;
}

static void fill_rows(const Tile *tile, void *rows, size_t stride, uint32_t value) {
    const int width = tile->width;
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < width; x++)
            memcpy((uint32_t *)rows + (size_t)y * stride + (size_t)x, &value, sizeof value);
}

static void draw_tile(const TileSweep *sweep, Tile *tile, Cursor cursor, Record *scratch) {
    enum { INFINITE_BITS = 0x7f800000 };
    const Plan *plan = sweep->work->plan;
    const Pass *passes = plan->passes.items;
    const RowRange *stretch = &sweep->stretch;
    const size_t stride = (size_t)plan->width,
                 at = (size_t)(tile->top - stretch->top) * stride + (size_t)tile->left;
    const uint32_t background = color_premultiply(plan->frame->setting.background);
    const bool first = !sweep->first_pass, last = sweep->end_pass == plan->passes.count;
    const bool empty = !cursor.segment || cursor.segment->pass >= sweep->end_pass;
    const Layer *layer = first ? NULL : passes[sweep->first_pass - 1].layer;
    if (first && stretch->distances)
        fill_rows(tile, stretch->distances + at, stride, INFINITE_BITS);
    if (first && empty && !plan->depth_only)
        fill_rows(tile, stretch->color + at, stride, background);
    else if (first && !empty)
        plane_fill(tile->color, background);
    else if (!empty)
        plane_exchange(tile, tile->color, stretch->color + at, stride, false);
    tile->has_depth = !first && !(empty && last);
    if (tile->has_depth) {
        plane_start(tile, tile->depth, KEY_CLEAR, 0);
        plane_exchange(tile, tile->depth, stretch->keys + at, stride, false);
    }
    while (cursor.segment && cursor.segment->pass < sweep->end_pass) {
        const Pass *pass = &passes[cursor.segment->pass];
        tile->has_depth &= pass->layer == layer;
        layer = pass->layer;
        if (pass->kind == PASS_OPAQUE)
            draw_opaque(tile, &cursor, scratch);
        else if (pass->kind == PASS_ALPHA)
            draw_alpha(tile, &cursor, pass->solids, scratch);
        else
            draw_additive(tile, &cursor);
        if (pass_writes_depth(pass) && tile->has_depth && stretch->distances)
            store_distances(tile, layer, stretch->distances + at, stride);
        while (cursor.segment && &passes[cursor.segment->pass] == pass)
            cursor_advance(&cursor);
    }
    if (!empty && !plan->depth_only)
        plane_exchange(tile, tile->color, stretch->color + at, stride, true);
    if (!last && tile->has_depth && passes[sweep->end_pass].layer == layer)
        plane_exchange(tile, tile->depth, stretch->keys + at, stride, true);
    else if (!last)
        fill_rows(tile, stretch->keys + at, stride, KEY_CLEAR);
}

void KERNEL(draw_tiles)(void *context, size_t index) {
    TileSweep *sweep = context;
    const BinnedFrame *work = sweep->work;
    Record *scratch = sweep->scratch[index];
    Tile tile;
    tile.step = ALPHA_BLEND;
    for (; index < sweep->tile_count && !work_stopped(work); index = sweep->next++) {
        Cursor cursor = {.work = work, .tile = (uint32_t)sweep->tiles[index]};
        tile.left = (int)cursor.tile % work->columns * TILE;
        tile.top = (int)cursor.tile / work->columns * TILE;
        tile.width = MIN(TILE, work->plan->width - tile.left);
        tile.height = MIN(TILE, work->plan->height - tile.top);
        tile.has_depth = false;
        do
            cursor_advance(&cursor);
        while (cursor.segment && cursor.segment->pass < sweep->first_pass);
        if (!work->prepass_stride) {
            draw_tile(sweep, &tile, cursor, scratch);
            continue;
        }
        if (cursor.segment)
            draw_opaque(&tile, &cursor, scratch);
        store_coarse_depth(&tile, &work->coarse);
    }
}
