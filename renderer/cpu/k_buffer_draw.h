// Makes a tile's k-buffer from its peeled records. See primitives/peel_formula.h.
#pragma once

#include "renderer/cpu/alpha_depth_draw.h"
#include "renderer/primitives/k_buffer.h"

SIMD_INLINE bool record_is_peeled(const BinnedFrame *work, const Record *record) {
    return record_is_stamp(record) ? record->data[1] & PEELED_STAMP
                                   : work->stores[record->data[0]].item->peeled;
}

// Does the tile's stage with a record, unless all of it lies beyond the horizon or the depths.
SIMD_INLINE bool peel_record(Tile *tile, const BinnedFrame *work, const Record *record,
                             int32_t horizon) {
    const int32_t nearest = record_nearest(work, record);
    if (nearest > horizon)
        return false;
    if (record_is_stamp(record))
        draw_stamp(tile, record, BLEND_ALPHA, 0);
    else if (mask_bits(nearest <= farthest_depths(tile, record_patch(record))))
        draw_reference(tile, work, record);
    return !record_is_stamp(record);
}

static inline bool plane_is_used(const int32_t *ends) {
    for (int cell = tile_cell(0, 0); cell < tile_cell(TILE, -STAMP); cell += SIMD_WIDTH)
        if (mask_bits(ints_load(ends + cell) != KEY_CLEAR))
            return true;
    return false;
}

// Does the stage PEEL_FIND, and takes the peeled records out of the buckets. It leaves the layers
// clear, and the tile's depths no farther than the last.
static inline void find_layers(Tile *tile, const BinnedFrame *work, Buckets *buckets,
                               Record *records) {
    KBuffer *buffer = tile->k_buffer;
    for (int i = 0; i < PEEL_COUNT; i++)
        plane_fill(buffer->ends[i], KEY_CLEAR);
    tile->peel = PEEL_FIND;
    tile->step = ALPHA_BLEND;
    int32_t horizon = KEY_CLEAR;
    uint32_t kept = 0, tested = 0;
    for (size_t bucket = 0, i = 0; bucket < buckets->count; bucket++) {
        for (; i < buckets->starts[bucket + 1]; i++)
            if (!record_is_peeled(work, &records[i]))
                records[kept++] = records[i];
            else if (peel_record(tile, work, &records[i], horizon) && ++tested % FULL_CHECK == 0)
                horizon = find_horizon(tile, work, ALPHA_BLEND);
        buckets->starts[bucket + 1] = kept;
    }
    for (buffer->count = 0;
         buffer->count < PEEL_COUNT && plane_is_used(buffer->ends[buffer->count]);
         buffer->count++) {
        plane_fill(buffer->red_blue[buffer->count], 0);
        plane_fill(buffer->green_alpha[buffer->count], 0);
    }
}

// Turns the layers' own colours into their running sum.
static inline void sum_layers(KBuffer *buffer) {
    for (int i = 1; i < buffer->count; i++)
        for (int cell = tile_cell(0, 0); cell < tile_cell(TILE, -STAMP); cell += SIMD_WIDTH) {
            const Colors front = k_buffer_colors(buffer, i - 1, cell);
            const Colors seen =
                colors_scale(k_buffer_colors(buffer, i, cell), colors_through(front));
            k_buffer_put(buffer, i, cell, ints_of(-1), colors_sum(front, seen));
        }
}

// Puts all the layers behind the alpha sprites so far.
static inline void lay_layers_behind(Tile *tile) {
    const KBuffer *buffer = tile->k_buffer;
    for (int cell = tile_cell(0, 0); buffer->count && cell < tile_cell(TILE, -STAMP);
         cell += SIMD_WIDTH)
        tile_lay_behind(tile, cell, ints_of(-1), k_buffer_colors(buffer, buffer->count - 1, cell));
}

// Gives the picture's rows the sum of the layers in front of a density, at 8 bits a channel. The
// tile's passes must be over.
static inline void store_front(Tile *tile, int32_t key, uint32_t *rows, size_t stride) {
    for (int cell = tile_cell(0, 0); cell < tile_cell(TILE, -STAMP); cell += SIMD_WIDTH) {
        const Colors front = k_buffer_front_of_light(tile->k_buffer, cell, ints_of(key));
        ints_store(tile->red_blue + cell, colors_join(colors_narrow(front)));
    }
    plane_exchange(tile, tile->red_blue, rows, stride, true);
}
