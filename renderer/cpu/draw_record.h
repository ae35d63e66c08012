// Draws single records into a tile, and finds those that are hidden.
#pragma once

#include "renderer/cpu/bins.h"

enum { MOST_BUCKETS = 1024 };

// Where a pass's records lie in the scratch, in buckets of depth from near to far. In each the
// newest comes first.
typedef struct Buckets {
    uint32_t starts[MOST_BUCKETS + 1];
    size_t count;
} Buckets;

// An opaque record once it is sorted.
typedef struct OrderedRecord {
    Record record;
    int32_t order; // see Tile
} OrderedRecord;

// A stamp lies across two strips. These are its pixels in each.
typedef struct Stamp {
    int cell;
    unsigned pixels[2];
} Stamp;

SIMD_INLINE Stamp record_stamp(const Record *record) {
    static const uint16_t KEPT[STRIP] = {0xffff, 0x7777, 0x3333, 0x1111};
    unsigned cell = record->data[1] % REFERENCE, pixels = record->data[1] >> STAMP_SHIFT;
    unsigned shift = cell % STRIP, kept = pixels & KEPT[shift];
    return (Stamp){(int)(cell - shift), {kept << shift, (pixels ^ kept) >> (STRIP - shift)}};
}

// Of an opaque stamp. An alpha of 128 or more becomes 255, and DEFERRED_STAMP stays.
SIMD_INLINE Ints stamp_cover(const Record *record) {
    const int32_t color = (int32_t)record->data[0];
    return ints_of(color | (color >> 31 & (int32_t)COLOR_ALPHA));
}

// For an opaque one that is newer than all that is drawn. It leaves the owners alone.
SIMD_INLINE void draw_newest_stamp(Tile *tile, const Record *record, bool colored) {
    const Stamp stamp = record_stamp(record);
    const Ints key = ints_of((int32_t)record->key), color = stamp_cover(record);
    for (int strip = 0; strip < 2; strip++)
        for (int lane = 0; lane < STAMP * STRIP; lane += SIMD_WIDTH) {
            int cell = stamp.cell + strip * STRIP_CELLS + lane;
#ifdef __AVX512F__ // GCC would take a mask through a vector register and back
            __mmask16 mask = _mm512_mask_cmple_epi32_mask(
                (__mmask16)stamp.pixels[strip], (Longs)key, (Longs)ints_load(tile->depth + cell));
            _mm512_mask_storeu_epi32(tile->depth + cell, mask, (Longs)key);
            if (colored)
                _mm512_mask_storeu_epi32(tile->color + cell, mask, (Longs)color);
#else
            Ints mask = mask_of_bits(stamp.pixels[strip] >> lane);
            mask &= key <= ints_load(tile->depth + cell);
            plane_put(tile->depth, cell, mask, key);
            if (colored)
                plane_put(tile->color, cell, mask, color);
#endif
        }
}

SIMD_INLINE void draw_stamp(Tile *tile, const Record *record, Blend blend, float emission) {
    const Stamp stamp = record_stamp(record);
    const Ints key = ints_of((int32_t)record->key), color = ints_of((int32_t)record->data[0]);
    const AlphaStep step = tile->step;
    const Colors wide = colors_wide_premultiplied(color);
    for (int strip = 0; strip < 2; strip++)
        for (int lane = 0; lane < STAMP * STRIP; lane += SIMD_WIDTH) {
            int cell = stamp.cell + strip * STRIP_CELLS + lane;
            Ints mask =
                mask_of_bits(stamp.pixels[strip] >> lane) & tile_open(tile, cell, key, blend);
            if (blend == BLEND_OPAQUE) {
                tile_own(tile, cell, mask);
                tile_put(tile, cell, mask, key, stamp_cover(record));
            } else if (blend == BLEND_ALPHA) {
                tile_put_fragment(tile, step, cell, mask, lanes_solid(color), key, wide);
            }
            Floats weight = floats_of(emission);
            if (blend == BLEND_ADDITIVE && __builtin_expect(tile->peel != PEEL_NONE, 0))
                weight *= tile_transmittance(tile, cell, key);
            for (int channel = 0; blend == BLEND_ADDITIVE && channel < 3; channel++)
                tile_add_emission(tile, cell, channel, mask,
                                  channel_floats(color, channel) * weight);
        }
}

SIMD_INLINE bool stamp_hidden(const Tile *tile, const Record *record, Blend blend) {
    const Stamp stamp = record_stamp(record);
    unsigned open = 0;
    for (int strip = 0; strip < 2; strip++)
        for (int lane = 0; lane < STAMP * STRIP; lane += SIMD_WIDTH) {
            int cell = stamp.cell + strip * STRIP_CELLS + lane;
            open |= stamp.pixels[strip] >> lane &
                    mask_bits(tile_open(tile, cell, ints_of((int32_t)record->key), blend));
        }
    return !open;
}

// The farthest depths of a patch of at most so many strips and rows. Where it has fewer, the last
// is read again, so that there is no loop whose length the processor must guess.
SIMD_INLINE Ints patch_farthest(const Tile *tile, Patch patch, int strips, int rows) {
    const int last_top = MAX(patch.top, patch.bottom + 1 - BLOCK_HEIGHT);
    Ints farthest = {0};
    for (int i = 0; i < strips; i++) {
        const int32_t *strip = tile->depth + tile_cell(MIN(patch.left + i, patch.right) * STRIP, 0);
        for (int y = 0; y < rows; y += BLOCK_HEIGHT)
            farthest = ints_max(farthest, ints_load(strip + MIN(patch.top + y, last_top) * STRIP));
    }
    return farthest;
}

// Whether nothing at this key or beyond can change the patch.
SIMD_INLINE bool patch_hidden(const Tile *tile, Patch patch, int32_t key, Blend blend) {
    for (int strip = patch.left; strip <= patch.right; strip++) {
        Ints open = {0};
        int cell = tile_cell(strip * STRIP, patch.top);
        for (int y = patch.top; y <= patch.bottom; y += BLOCK_HEIGHT, cell += SIMD_WIDTH)
            open |= tile_open(tile, cell, ints_of(key), blend);
        if (mask_bits(open))
            return false;
    }
    return true;
}

// Depths of the patch, among which is its farthest.
SIMD_INLINE Ints farthest_depths(const Tile *tile, Patch patch) {
    const int strips = patch.right - patch.left + 1, rows = patch.bottom - patch.top + 1;
    if (strips <= 3 && rows <= 8)
        return patch_farthest(tile, patch, 3, 8);
    if (strips <= 5 && rows <= 16)
        return patch_farthest(tile, patch, 5, 16);
    return patch_farthest(tile, patch, strips, rows);
}

SIMD_INLINE const FootprintHeader *record_footprint(const BinnedFrame *work, const Record *record) {
    const FootprintStore *store = &work->stores[record->data[0]];
    return (const FootprintHeader *)(store->footprints +
                                     record->data[1] % REFERENCE * store->words);
}

// No pixel of an alpha record has a lesser key.
SIMD_INLINE int32_t record_nearest(const BinnedFrame *work, const Record *record) {
    return record_is_stamp(record) ? (int32_t)record->key : record_footprint(work, record)->nearest;
}

// For an alpha record. A link may be solid in its second half alone.
SIMD_INLINE bool record_may_be_solid(const BinnedFrame *work, const Record *record) {
    if (record_is_stamp(record))
        return color_is_solid(record->data[0]);
    const Span *span = &work->plan->spans.items[record->data[0]];
    return span->solid && (color_is_solid(record_footprint(work, record)->color) ||
                           span->item->part == PART_LINKS);
}

// An alpha reference's own key is of its middle, so only what covers every depth hides it here.
SIMD_INLINE bool record_hidden(const Tile *tile, const Record *record, Blend blend) {
    if (record_is_stamp(record))
        return stamp_hidden(tile, record, blend);
    const Patch patch = record_patch(record);
    const int32_t key = blend == BLEND_ALPHA ? 1 : (int32_t)record->key;
    if (blend == BLEND_OPAQUE) {
        const Ints farthest = farthest_depths(tile, patch);
        if (__builtin_expect(!mask_bits(key == farthest), 1)) // the owners then do not matter
            return !mask_bits(key < farthest);
    }
    return patch_hidden(tile, patch, key, blend);
}

// A bit for each of up to GROUP opaque records that lies before the horizon and is not hidden. The
// scratch has room after them for a whole group. Most are small references, whose patches are
// worked out together.
SIMD_INLINE unsigned group_may_show(Tile *tile, const OrderedRecord *group, size_t count,
                                    uint32_t horizon) {
    enum { STRIPS = 3, ROWS = 8 };
    int32_t columns[STRIPS][GROUP], rows[ROWS / BLOCK_HEIGHT][GROUP], small[GROUP];
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Bits where;
        for (size_t lane = 0; lane < SIMD_WIDTH; lane++)
            where[lane] = group[i + lane].record.data[1];
        const Ints left = (Ints)PATCH_LEFT(where), right = (Ints)PATCH_RIGHT(where);
        const Ints top = (Ints)PATCH_TOP(where), bottom = (Ints)PATCH_BOTTOM(where);
        const Ints last_top = ints_max(top, bottom + 1 - BLOCK_HEIGHT);
        for (int j = 0; j < STRIPS; j++)
            ints_store(columns[j] + i, ints_min(left + j, right) * STRIP_CELLS + tile_cell(0, 0));
        for (int j = 0; j < ROWS / BLOCK_HEIGHT; j++)
            ints_store(rows[j] + i, ints_min(top + j * BLOCK_HEIGHT, last_top) * STRIP);
        ints_store(small + i,
                   ((where & REFERENCE) != 0) & (right - left < STRIPS) & (bottom - top < ROWS));
    }
    unsigned shown = 0;
    for (size_t i = 0; i < count; i++) {
        const Ints key = ints_of((int32_t)group[i].record.key);
        Ints farthest = {0};
        if (small[i])
            for (int j = 0; j < STRIPS; j++)
                for (int k = 0; k < ROWS / BLOCK_HEIGHT; k++)
                    farthest =
                        ints_max(farthest, ints_load(tile->depth + columns[j][i] + rows[k][i]));
        if (__builtin_expect(small[i] && !mask_bits(key == farthest), 1)) {
            shown |= (unsigned)(mask_bits(key < farthest) != 0) << i;
            continue;
        }
        tile->order = group[i].order;
        shown |= (unsigned)(group[i].record.key < horizon &&
                            !record_hidden(tile, &group[i].record, BLEND_OPAQUE))
                 << i;
    }
    return shown;
}

SIMD_INLINE void draw_reference(Tile *tile, const BinnedFrame *work, const Record *record) {
    const FootprintStore *store = &work->stores[record->data[0]];
    store->raster_function(tile, store->item, record_footprint(work, record), record_patch(record));
}
