#include "renderer/gl/supply.h"

#include "renderer/gl/item.h"
#include "renderer/gl/programs.h"
#include "renderer/primitives/kind.h"

#include <stdio.h>

enum { SPAN_TEXELS = sizeof(SpanRecord) / sizeof(Texel) };

void supply_init(Supply *supply, const Gpu *gpu) {
    *supply = (Supply){0};
    heap_init(&supply->shelf.columns, gpu, MOST_PAGES);
    heap_init(&supply->shelf.sheets, gpu, 1);
}

void supply_clear(Supply *supply, Gpu *gpu) {
    heap_clear(&supply->shelf.columns, gpu);
    heap_clear(&supply->shelf.sheets, gpu);
    VECTOR_FINISH(&supply->shelf.table);
    VECTOR_FINISH(&supply->needs);
}

static SpanRecord *span_record(const Supply *supply, size_t span) {
    return (SpanRecord *)(supply->shelf.table.items + span * SPAN_TEXELS);
}

// In view units. Its rows lie no nearer.
static double nearest_depth(const Span *span) {
    const Item *item = span->item;
    Box box = block_box(&item->now, span->first / BLOCK_ROWS, item->now.time);
    double depth = span->offset[2];
    for (int i = 0; i < 3; i++) {
        double rate = item->matrix[2][i];
        depth += rate * ((rate > 0 ? box.min[i] : box.max[i]) - span->pivot[i]);
    }
    return depth;
}

static double pixel_bound(const Span *span, unsigned features) {
    const Item *item = span->item;
    const View *view = item->view;
    if (item->part != PART_ROWS)
        return INFINITY;
    Reach reach = item->kind->reach(&item->now, item->part, span->first / BLOCK_ROWS);
    double ahead[3];
    add3(reach.ahead.max, reach.ahead.min, -1, ahead);
    double extent = (2 * reach.radius + length3(ahead)) * fabs(item->now.scale) / view->unit;
    double pixels = extent * view->focal;
    if (extent > 0 && !view->orthographic) {
        // Perspective stretches what has depth at the picture's edge.
        double slope = hypot(view->center[0], view->center[1]) / view->focal;
        double stretch = features & FEATURE_RELIEF ? 1 + slope * slope : 1;
        double nearest = nearest_depth(span) - extent;
        pixels = nearest > 0 ? pixels * stretch / nearest : INFINITY;
    }
    return pixels + 2 * reach.pixels * item->pixel + 1 + item->supersample;
}

// Links and trails may read any row, so they have the records of all blocks in turn.
static int32_t shelf_all_blocks(Shelf *shelf, const Item *item) {
    int32_t address = (int32_t)shelf->table.count;
    for (size_t block = 0; block < blocks_for(item->now.sprites->count); block++)
        shelf_block(shelf, item, block);
    return address;
}

static unsigned span_features(const Span *span) {
    const Chunk *positions = sprites_chunk(span->item->now.sprites, COLUMN_POSITION,
                                           span->item->part == PART_ROWS ? span->first : 0);
    unsigned features = positions && positions->type == CHUNK_F4 ? 0 : FEATURE_DOUBLES;
    return features | (span->planes ? FEATURE_CLIPS | FEATURE_DOUBLES : 0);
}

static bool fill_round(Supply *supply, const Plan *plan) {
    Shelf *shelf = &supply->shelf;
    SpanRecord record = {0};
    Shelved shelved = {0};
    shelf->table.count = plan->spans.count * SPAN_TEXELS;
    heap_begin(&shelf->columns);
    heap_begin(&shelf->sheets);
    for (size_t i = 0; i < plan->spans.count && !shelf->failed; i++) {
        const Span *span = &plan->spans.items[i];
        bool starts_item = !i || span->item != span[-1].item;
        if (i + 4 < plan->spans.count) {
            prefetch((uintptr_t)span[4].item, sizeof(Item));
            sprites_prefetch(span[1].item->now.sprites, span[2].item->now.sprites,
                             span[3].item->now.sprites);
        }
        if (starts_item)
            shelved = shelf_item(shelf, span->item);
        if (span->item->part == PART_ROWS)
            record.block = shelf_block(shelf, span->item, span->first / BLOCK_ROWS);
        else if (starts_item)
            record.block = shelf_all_blocks(shelf, span->item);
        record.first_sprite += (uint32_t)record.count;
        record.count = (int32_t)span->rows;
        record.item = shelved.address;
        record.first = (int32_t)span->first;
        record.planes = span->planes;
        for (int j = 0; j < 3; j++) {
            record.offset[j] = span->offset[j];
            record.pivot[j] = span->pivot[j];
            record.near_pivot[j] = (float)span->pivot[j];
        }
        *span_record(supply, i) = record;
        supply->needs.items[i] = (Needs){shelved.features | span_features(span),
                                         (float)pixel_bound(span, shelved.features)};
    }
    heap_end(&shelf->columns);
    heap_end(&shelf->sheets);
    return !shelf->failed;
}

bool supply_fill(Supply *supply, Gpu *gpu, const Plan *plan) {
    Shelf *shelf = &supply->shelf;
    shelf->failed = false;
    shelf->columns.sent_bytes = 0;
    if (!VECTOR_RESERVE(&shelf->table, plan->spans.count * SPAN_TEXELS) ||
        !VECTOR_RESERVE(&supply->needs, plan->spans.count) || !fill_round(supply, plan))
        return false;
    if ((heap_overfull(&shelf->columns) || heap_overfull(&shelf->sheets)) &&
        !(heap_make_room(&shelf->sheets, gpu) && heap_make_room(&shelf->columns, gpu) &&
          fill_round(supply, plan)))
        return false;
    size_t bytes = shelf->table.count * sizeof(Texel);
    if (!buffer_reserve(gpu, &supply->table, GL_RGBA32UI, bytes))
        return false;
    buffer_write(&supply->table, 0, bytes, shelf->table.items);
    return gpu_check(gpu);
}

void batch_extend(Batch *batch, const Supply *supply) {
    size_t span = batch->first_span + batch->span_count++;
    if (batch->plan->spans.items[span].item != batch_item(batch))
        batch->features |= FEATURE_ITEMS;
    batch->sprites += batch->plan->spans.items[span].rows;
    batch->features |= supply->needs.items[span].features;
    if (!(supply->needs.items[span].pixels <= batch->pixels))
        batch->pixels = supply->needs.items[span].pixels;
}

static void set_batch(const Supply *supply, const Gpu *gpu, const Batch *batch) {
    const Item *item = batch_item(batch);
    const View *view = item->view;
    const BatchRecord record = {.center = {(float)view->center[0], (float)view->center[1]},
                                .focal = (float)view->focal,
                                .per_focal = 1 / (float)view->focal,
                                .supersample = (float)item->supersample,
                                .perspective = view->orthographic ? 0 : 1,
                                .blend = (int32_t)item->blend,
                                .rank_mask = item->rank_mask,
                                .first_span = (int32_t)batch->first_span,
                                .span_count = (int32_t)batch->span_count,
                                .first_sprite =
                                    span_record(supply, batch->first_span)->first_sprite,
                                .sprite_count = (int32_t)batch->sprites,
                                .instance_size = (int32_t)batch_instance_size(batch),
                                .page_shift = supply->shelf.columns.page_shift};
    program_record(gpu, "batch_texels", &record, sizeof record);
}

bool supply_use(const Supply *supply, Gpu *gpu, const char *first, const char *second,
                const Batch *batch, unsigned features) {
    const Shelf *shelf = &supply->shelf;
    const bool paged = heap_paged(&shelf->columns);
    if (!program_use(gpu, first, second, features | (paged ? FEATURE_PAGES : 0)))
        return false;
    set_batch(supply, gpu, batch);
    program_texels(gpu, "table", &supply->table);
    program_texels(gpu, "sheets", &shelf->sheets.pages[0]);
    for (int i = 0; i < (paged ? MOST_PAGES : 1); i++) {
        char name[24];
        (void)snprintf(name, sizeof name, "pages[%d]", i);
        program_texels(gpu, name, &shelf->columns.pages[i]);
    }
    const SpanRecord *span = span_record(supply, batch->first_span);
    const ItemRecord *item = (const ItemRecord *)(shelf->table.items + span->item);
    if (item->timing)
        program_record(gpu, "timing_texels", shelf->table.items + item->timing,
                       sizeof(TimingRecord));
    program_record(gpu, "item_texels", item, sizeof *item);
    program_record(gpu, "span_texels", span, sizeof *span);
    program_record(gpu, "block_texels", shelf->table.items + span->block, sizeof(BlockRecord));
    return true;
}
