// Draws a tile's alpha records where their solid pixels need depths. See frame/alpha_depth_plan.h.
#pragma once

#include "renderer/cpu/draw_record.h"
#include "renderer/cpu/tile_resolve.h"

enum { FULL_CHECK = 64 }; // alpha records between looks at what the whole tile still shows

// As sort_near_to_far(). A few records are placed by counting, for each, those that come before it,
// which has no branch for the processor to guess.
static inline Record *sort_bucket(Record *records, Record *spare, size_t count) {
    enum { FEW = 4 * SIMD_WIDTH };
    if (count > FEW)
        return sort_near_to_far(records, spare, count);
    int32_t keys[FEW] = {0}, places[FEW];
    for (size_t i = 0; i < count; i++)
        keys[i] = (int32_t)records[i].key;
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        const Ints own = ints_load(keys + i), numbers = LANE_NUMBERS + (int32_t)i;
        Ints before = {0};
        for (int32_t j = 0; j < (int32_t)count; j++)
            before -= keys[j] + (j < numbers) < own;
        ints_store(places + i, before);
    }
    for (size_t i = 0; i < count; i++)
        spare[places[i]] = records[i];
    return spare;
}

static inline void start_depths(Tile *tile) {
    if (!tile->has_depth)
        plane_start(tile, tile->depth, KEY_CLEAR, 0);
    tile->has_depth = true;
}

// The greatest key that matters to a step anywhere in the tile, or 0 once the work has stopped.
static inline int32_t find_horizon(Tile *tile, const BinnedFrame *work, AlphaStep step) {
    Ints farthest = {0};
    tile->step = step;
    for (int cell = tile_cell(0, 0); cell < tile_cell(TILE, -STAMP); cell += SIMD_WIDTH)
        farthest = ints_max(farthest, tile_alpha_limit(tile, cell));
    int32_t horizon = 0;
    for (int lane = 0; lane < SIMD_WIDTH; lane++)
        horizon = MAX(horizon, farthest[lane]);
    return work_stopped(work) ? 0 : horizon;
}

// Does the step ALPHA_DEPTHS. False if no record can be solid.
static inline bool write_solid_depths(Tile *tile, const BinnedFrame *work, const Record *records,
                                      size_t count) {
    enum { AHEAD = 8 };
    bool found = false;
    size_t tested = 0;
    int32_t horizon = KEY_CLEAR;
    tile->step = ALPHA_DEPTHS;
    for (size_t i = 0; i < count; i++) {
        const Record *record = &records[i];
        if (i + AHEAD < count && !record_is_stamp(record + AHEAD))
            __builtin_prefetch(record_footprint(work, record + AHEAD));
        if (!record_may_be_solid(work, record))
            continue;
        start_depths(tile);
        found = true;
        const int32_t nearest = record_nearest(work, record);
        if (record_is_stamp(record)) {
            draw_stamp(tile, record, BLEND_ALPHA, 0);
        } else if (nearest < horizon) {
            if (mask_bits(nearest < farthest_depths(tile, record_patch(record))))
                draw_reference(tile, work, record);
            if (++tested % FULL_CHECK == 0)
                horizon = find_horizon(tile, work, ALPHA_DEPTHS);
        }
    }
    return found;
}

// Sets the step for one record. One that cannot be solid has only its colours to give.
SIMD_INLINE void choose_step(Tile *tile, const BinnedFrame *work, const Record *record,
                             AlphaStep step) {
    tile->step = record_may_be_solid(work, record) ? step : ALPHA_BLEND;
}

// Does the step ALPHA_SORTED or ALPHA_SPLIT, in which it is depths that end the work.
static inline void blend_with_depths(Tile *tile, const BinnedFrame *work, const Buckets *buckets,
                                     Record *scratch, AlphaStep step) {
    Record *spare = scratch + buckets->starts[buckets->count];
    size_t tested = 0;
    int32_t horizon = KEY_CLEAR;
    for (size_t bucket = 0; bucket < buckets->count && horizon; bucket++) {
        Record *records = scratch + buckets->starts[bucket];
        size_t count = buckets->starts[bucket + 1] - buckets->starts[bucket], kept = 0;
        for (size_t i = 0; i < count; i++) {
            const Record record = records[i];
            const int32_t nearest =
                step == ALPHA_SORTED ? (int32_t)record.key : record_nearest(work, &record);
            if (nearest > horizon)
                continue;
            choose_step(tile, work, &record, step);
            records[kept] = record;
            if (record_is_stamp(&record)) {
                kept += !stamp_hidden(tile, &record, BLEND_ALPHA);
                continue;
            }
            kept += !patch_hidden(tile, record_patch(&record), nearest, BLEND_ALPHA);
            if (++tested % FULL_CHECK == 0)
                horizon = find_horizon(tile, work, step);
        }
        records = sort_bucket(records, spare, kept);
        for (size_t i = 0; i < kept; i++) {
            choose_step(tile, work, &records[i], step);
            if (record_is_stamp(&records[i])) {
                draw_stamp(tile, &records[i], BLEND_ALPHA, 0);
            } else if (record_nearest(work, &records[i]) <= horizon) {
                draw_reference(tile, work, &records[i]);
                if ((i + 1) % FULL_CHECK == 0)
                    horizon = find_horizon(tile, work, step);
            }
        }
    }
}
