// The first phase: primitives of any kind to records in their tiles' bins.
#include "renderer/cpu/bins.h"
#include "renderer/primitives/prefetch_rows.h"

// Footprints are copied so many words at a time, and what overruns is written over by the next.
enum { WORD_GROUP = 4 };
_Static_assert(MOST_WORDS % WORD_GROUP == 0, "the last group must lie in the setups");

typedef struct Binner {
    BinnedFrame *work;
    Slice *slice;
    const Span *span;
    const Kernels *kernels;
    FootprintStore *store;
    uint32_t span_index, stored;
    uint32_t stamp_flags; // for a stamp's data[1]
    const int32_t *keys;  // of the setups: what this pass is ordered by
    const PrimitiveSetup *setups;
    bool failed;
} Binner;

// An additive record also takes the emission of setup `i`.
SIMD_INLINE void add_record(Binner *binner, Bin *bin, size_t i, Record record, bool lit) {
    if (__builtin_expect(bin->next == bin->end, 0) && !slice_extend(binner->slice, bin)) {
        binner->failed = true;
        return;
    }
    char *place = bin->next;
    bin->next += lit ? sizeof(EmissionRecord) : sizeof(Record);
    __builtin_prefetch(place + 96, 1); // there are too many bins for the hardware to follow
    *(Record *)(void *)place = record;
    if (lit)
        memcpy(place + offsetof(EmissionRecord, emission),
               &binner->setups->words[WORD(FootprintHeader, emission)][i], sizeof(float));
}

// Makes room for more footprints, and for those that the rest of the span is then likely to have.
// It has so many runs in all for each that has been set up.
static bool reserve_footprints(Binner *binner, size_t more, float runs) {
    FootprintStore *store = binner->store;
    const Span *span = binner->span;
    const size_t needed = binner->stored + more;
    const size_t room = MIN(span->rows, (size_t)((float)(needed + 4) * runs * 1.25F));
    const size_t words = binner->kernels->words(span->item);
    int32_t *footprints =
        slice_take(binner->slice, (room * words + WORD_GROUP) * sizeof *footprints);
    if (footprints && binner->stored)
        memcpy(footprints, store->footprints, binner->stored * words * sizeof *footprints);
    *store = (FootprintStore){.footprints = footprints,
                              .words = (uint32_t)words,
                              .room = (uint32_t)room,
                              .item = span->item,
                              .raster_function = binner->kernels->raster_function(span->item)};
    return footprints;
}

SIMD_INLINE const void *keep_footprint(const Binner *binner, size_t i) {
    const FootprintStore *store = binner->store;
    int32_t *footprint = store->footprints + (size_t)binner->stored * store->words;
    for (size_t word = 0, words = store->words; word < words; word += WORD_GROUP)
        for (size_t j = word; j < word + WORD_GROUP; j++)
            footprint[j] = binner->setups->words[j][i];
    return footprint;
}

static bool band_meets_tile(Band band, int column, int row) {
    const float half = TILE / 2.0F;
    float middle = band.across * ((float)(column * TILE) + half) +
                   band.down * ((float)(row * TILE) + half) + band.offset;
    return !(fabsf(middle) > 1 + (half + 1) * (fabsf(band.across) + fabsf(band.down)));
}

// For a footprint that lies in several tiles.
static void add_to_tiles(Binner *binner, size_t i, bool lit) {
    const PrimitiveSetup *setups = binner->setups;
    const int left = setups->left[i], top = setups->top[i], right = setups->right[i],
              bottom = setups->bottom[i];
    const void *footprint = keep_footprint(binner, i);
    bool vast = right - left >= TILE / 2 && bottom - top >= TILE / 2;
    Band band = vast ? binner->kernels->band(binner->span->item, footprint) : (Band){0};
    for (int row = top >> TILE_SHIFT; row <= bottom >> TILE_SHIFT; row++)
        for (int column = left >> TILE_SHIFT; column <= right >> TILE_SHIFT; column++) {
            if (vast && !band_meets_tile(band, column, row))
                continue;
            uint32_t x = (uint32_t)MAX(left - column * TILE, 0);
            uint32_t y = (uint32_t)MAX(top - row * TILE, 0);
            uint32_t last_x = (uint32_t)MIN(right - column * TILE, TILE - 1);
            uint32_t last_y = (uint32_t)MIN(bottom - row * TILE, TILE - 1);
            Record record = {
                (uint32_t)binner->keys[i],
                {binner->span_index, REFERENCE_TO(x, y, last_x, last_y) | binner->stored}};
            add_record(binner, &binner->slice->bins[row * binner->work->columns + column], i,
                       record, lit);
        }
    binner->stored++;
}

// For a stamp that runs from the tile of this bin into the next, to the right or below or both.
SIMD_INLINE void add_to_neighbours(Binner *binner, Bin *bin, size_t i, Record record, bool lit) {
    const PrimitiveSetup *setups = binner->setups;
    const int across = (setups->left[i] ^ setups->right[i]) >= TILE,
              down = (setups->top[i] ^ setups->bottom[i]) >= TILE;
    const uint32_t cell_right = TILE / STRIP * STRIP_CELLS, cell_below = TILE * STRIP;
    const ptrdiff_t columns = binner->work->columns;
    Record moved = record;
    if (__builtin_expect(across & down, 0)) {
        moved.data[1] = record.data[1] - cell_right;
        add_record(binner, bin + 1, i, moved, lit);
        moved.data[1] = record.data[1] - cell_below;
        add_record(binner, bin + columns, i, moved, lit);
    }
    moved.data[1] = record.data[1] - (uint32_t)across * cell_right - (uint32_t)down * cell_below;
    add_record(binner, bin + across + down * columns, i, moved, lit);
}

// The farthest depth at which each setup can still show.
SIMD_INLINE void find_horizons(int32_t *restrict horizons, const CoarseDepth *coarse,
                               const PrimitiveSetup *setups, size_t count) {
    alignas(64) int32_t unknown[RUN_ROWS];
    size_t i = 0;
    for (; i < count; i += SIMD_WIDTH) {
        Ints known = ints_load(setups->shown + i);
        ints_store(horizons + i,
                   coarse_depth_cell(coarse, ints_load(setups->left + i),
                                     ints_load(setups->top + i), ints_load(setups->right + i),
                                     ints_load(setups->bottom + i), &known));
        ints_store(unknown + i, ~known & INT32_MAX);
    }
    for (size_t j = 0; j < i; j += SIMD_WIDTH)
        coarse_depth_read(coarse, horizons + j);
    for (size_t j = 0; j < i; j += SIMD_WIDTH)
        ints_store(horizons + j, ints_load(horizons + j) | ints_load(unknown + j));
}

// Where each setup goes if it lies in one tile, and a bit for each setup in three sets.
typedef struct Sorting {
    alignas(64) int32_t tile[RUN_ROWS];
    uint32_t where[RUN_ROWS]; // its record's data[1], but for a footprint's place
    uint64_t wanted[RUN_ROWS / 64], whole[RUN_ROWS / 64], stamps[RUN_ROWS / 64];
    size_t references; // those that are wanted, and are not stamps
    Ints least, most;  // of the keys of all that have been wanted
} Sorting;

// Returns how many are shown, hidden or not.
SIMD_INLINE size_t sort_setups(Sorting *restrict sorting, const Binner *binner, size_t count,
                               const CoarseDepth *coarse, PrefetchRows next_rows) {
    const PrimitiveSetup *setups = binner->setups;
    const int columns = binner->work->columns;
    size_t shown_count = 0;
    alignas(64) int32_t horizons[RUN_ROWS];
    if (coarse)
        find_horizons(horizons, coarse, setups, count);
    sorting->references = 0;
    for (size_t i = 0; i < RUN_ROWS / 64; i++)
        sorting->wanted[i] = sorting->whole[i] = sorting->stamps[i] = 0;
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        prefetch_lanes(next_rows, i);
        Ints shown = ints_load(setups->shown + i), keys = ints_load(binner->keys + i);
        Bits left = (Bits)ints_load(setups->left + i), top = (Bits)ints_load(setups->top + i);
        Bits right = (Bits)ints_load(setups->right + i),
             bottom = (Bits)ints_load(setups->bottom + i);
        Bits stamp = (Bits)ints_load(setups->stamp + i), x = left % TILE, y = top % TILE;
        Bits cell = (x / STRIP + 1) * STRIP_CELLS + (y + STAMP) * STRIP + x % STRIP;
        Bits patch = REFERENCE_TO(x, y, right % TILE, bottom % TILE);
        Ints is_stamp = (Ints)stamp != 0;
        Ints whole = (Ints)((left ^ right) | (top ^ bottom)) < TILE;
        Ints wanted = shown;
        if (coarse)
            wanted &= ints_load(setups->words[WORD(FootprintHeader, nearest)] + i) <=
                      ints_load(horizons + i);
        ints_store(sorting->tile + i, (Ints)(top / TILE * (uint32_t)columns + left / TILE));
        ints_store(sorting->where + i,
                   choose(is_stamp, (Ints)(stamp << STAMP_SHIFT | binner->stamp_flags | cell),
                          (Ints)patch));
        sorting->wanted[i / 64] |= (uint64_t)mask_bits(wanted) << i % 64;
        sorting->whole[i / 64] |= (uint64_t)mask_bits(whole) << i % 64;
        sorting->stamps[i / 64] |= (uint64_t)mask_bits(is_stamp) << i % 64;
        sorting->least = ints_min(sorting->least, choose(wanted, keys, ints_of(KEY_CLEAR)));
        sorting->most = ints_max(sorting->most, wanted & keys);
        sorting->references += (size_t)__builtin_popcount(mask_bits(wanted & ~is_stamp));
        shown_count += (size_t)__builtin_popcount(mask_bits(shown));
    }
    return shown_count;
}

// With `only_stamps`, the loop has no other case.
SIMD_INLINE void add_setups(Binner *binner, const Sorting *sorting, size_t count, bool lit,
                            bool only_stamps) {
    const int32_t *colors = binner->setups->words[WORD(FootprintHeader, color)];
    const int32_t *keys = binner->keys;
    Bin *bins = binner->slice->bins;
    for (size_t first = 0; first < count; first += 64) {
        const uint64_t stamps = sorting->stamps[first / 64], whole = sorting->whole[first / 64];
        for (uint64_t wanted = sorting->wanted[first / 64]; wanted; wanted &= wanted - 1) {
            int bit = __builtin_ctzll(wanted);
            size_t i = first + (size_t)bit;
            Bin *bin = &bins[sorting->tile[i]];
            if (only_stamps || stamps >> bit & 1) {
                const Record record = {(uint32_t)keys[i], {(uint32_t)colors[i], sorting->where[i]}};
                add_record(binner, bin, i, record, lit);
                if (__builtin_expect(!(whole >> bit & 1), 0))
                    add_to_neighbours(binner, bin, i, record, lit);
            } else if (whole >> bit & 1) {
                keep_footprint(binner, i);
                const uint32_t where = sorting->where[i] | binner->stored++;
                add_record(binner, bin, i, (Record){(uint32_t)keys[i], {binner->span_index, where}},
                           lit);
            } else {
                add_to_tiles(binner, i, lit);
            }
        }
    }
}

static __attribute__((noinline)) void add_run(Binner *binner, const Sorting *sorting,
                                              size_t count) {
    if (binner->span->item->blend == BLEND_ADDITIVE)
        add_setups(binner, sorting, count, true, false);
    else if (sorting->references)
        add_setups(binner, sorting, count, false, false);
    else
        add_setups(binner, sorting, count, false, true);
}

static void bin_span(Binner *binner, PrimitiveSetup *setups) {
    const BinnedFrame *work = binner->work;
    const Span *span = binner->span;
    const Item *item = span->item;
    const Kernels *kernels = binner->kernels;
    const CoarseDepth *coarse =
        work->coarse.cells && !work->prepass_stride && !item->layer ? &work->coarse : NULL;
    // The sample is spread over the spans, and within them.
    const size_t stride = MAX(work->prepass_stride, 1);
    const size_t skipped = (size_t)binner->span_index * (BLOCK_ROWS / RUN_ROWS + 1) % stride;
    *binner->store = (FootprintStore){0};
    Sorting sorting;
    sorting.least = ints_of(KEY_CLEAR);
    sorting.most = ints_of(0);
    binner->keys =
        item->blend == BLEND_ALPHA ? setups->key : setups->words[WORD(FootprintHeader, nearest)];
    for (size_t row = skipped * RUN_ROWS;
         row < span->rows && !binner->failed && !work_stopped(work); row += stride * RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        size_t left = SIZE_MAX, shown;
        if (coarse && kernels->setup_uncovered)
            left = kernels->setup_uncovered(setups, span, row, count, coarse);
        if (left == SIZE_MAX) {
            kernels->setup(setups, span, row, count);
            shown = sort_setups(&sorting, binner, count, coarse,
                                prefetch_rows_at(span, row + stride * RUN_ROWS));
        } else {
            shown = count - left + sort_setups(&sorting, binner, left, NULL, (PrefetchRows){0});
            count = left;
        }
        binner->slice->drawn += item->counted && item->part == PART_ROWS ? shown : 0;
        const size_t rows_done = (row / stride / RUN_ROWS + 1) * stride * RUN_ROWS;
        if (binner->stored + sorting.references > binner->store->room &&
            !reserve_footprints(binner, sorting.references,
                                fmaxf(1, (float)span->rows / (float)rows_done)))
            binner->failed = true;
        else
            add_run(binner, &sorting, count);
    }
    DepthRange depths = {KEY_CLEAR, 0, binner->stored};
    for (int lane = 0; lane < SIMD_WIDTH; lane++)
        depths = depths_join(depths, (DepthRange){sorting.least[lane], sorting.most[lane], false});
    binner->store->depths = depths;
}

// Whether the wave ends before this span of a slice. It does if the earlier slices have used up the
// budget, or this one alone has.
static bool wave_ends_at(BinnedFrame *work, const Slice *slice, size_t span) {
    const size_t bytes = span == slice->first_span ? work->bytes : slice->bytes;
    size_t end = work->end_span;
    if (bytes <= work->budget || span == work->first_span ||
        !wave_may_end_before(&work->plan->spans.items[span]))
        return span >= end;
    while (span < end && !atomic_compare_exchange_weak(&work->end_span, &end, span)) {
    }
    return true;
}

// Small objects would wait on memory for most of their time. Each of the next spans is brought a
// step nearer: its item, its object, that one's first block, and its positions.
SIMD_INLINE void prefetch_after(const Span *span) {
    prefetch((uintptr_t)span[4].item, sizeof(Item));
    sprites_prefetch(span[1].item->now.sprites, span[2].item->now.sprites,
                     span[3].item->now.sprites);
}

void KERNEL(bin_slice)(void *context, size_t index) {
    BinnedFrame *work = context;
    const Plan *plan = work->plan;
    Slice own = work->slices.items[index], *slice = &own; // away from its neighbours' cache lines
    PrimitiveSetup setups;
    for (size_t i = slice->first_span; i < slice->end_span && !wave_ends_at(work, slice, i); i++) {
        const Span *span = &plan->spans.items[i];
        if (span->rows < RUN_ROWS && i + 4 < slice->end_span)
            prefetch_after(span);
        if (!slice->bins) {
            slice->bytes = (size_t)work->columns * (size_t)work->rows * sizeof(Bin);
            if (!(slice->bins = mem_zalloc(slice->bytes)))
                work->failed = true;
        }
        if (work_stopped(work))
            break;
        while (i >= plan->passes.items[slice->pass].end_span) {
            slice_close(slice);
            slice->pass++;
        }
        if (pass_needs_picture(&plan->passes.items[slice->pass]))
            continue;
        Binner binner = {.work = work,
                         .slice = slice,
                         .span = span,
                         .kernels = span->item->kind->kernels(),
                         .store = &work->stores[i],
                         .span_index = (uint32_t)i,
                         .stamp_flags = span->item->peeled ? PEELED_STAMP : 0,
                         .setups = &setups};
        bin_span(&binner, &setups);
        if (binner.failed)
            work->failed = true;
    }
    slice_close(slice);
    work->bytes += slice->bytes;
    work->slices.items[index] = own;
}
