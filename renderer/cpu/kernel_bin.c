// The first phase: sprites to records in their tiles' bins.
#include "renderer/cpu/plain.h"

typedef struct Binner {
    Work *work;
    Slice *slice;
    const Span *span;
    uint32_t span_index, stored; // spots or quads
    bool failed;
} Binner;

LANES_INLINE void add_record(Binner *binner, Bin *bin, Record record) {
    if (__builtin_expect(bin->next == bin->end, 0) && !slice_extend(binner->slice, bin)) {
        binner->failed = true;
        return;
    }
    __builtin_prefetch(bin->next + 8, 1); // there are too many bins for the hardware to follow
    *bin->next++ = record;
}

// Adds a stamp to each tile that one of its pixels may fall in.
static void add_stamp(Binner *binner, int left, int top, uint32_t pixels, uint32_t key,
                      uint32_t color) {
    const Work *work = binner->work;
    int right = left + (pixels & 0x8888 ? 3 : pixels & 0x4444 ? 2 : pixels & 0x2222 ? 1 : 0);
    int bottom = top + (31 - __builtin_clz(pixels)) / STAMP;
    right = MIN(right, work->plan->width - 1);
    bottom = MIN(bottom, work->plan->height - 1);
    for (int row = MAX(top, 0) >> TILE_SHIFT; row * TILE <= bottom; row++)
        for (int column = MAX(left, 0) >> TILE_SHIFT; column * TILE <= right; column++) {
            int offset = (top - row * TILE + STAMP) * TILE_STRIDE + left - column * TILE + STAMP;
            add_record(binner, &binner->slice->bins[row * work->columns + column],
                       (Record){key, {color, pixels << 16 | (uint32_t)offset}});
        }
}

// Adds a reference to the span's next spot or quad to each tile that it touches.
static void add_references(Binner *binner, Pixels pixels, uint32_t key) {
    const bool may_hide = item_may_hide(binner->span->item);
    for (int row = pixels.top >> TILE_SHIFT; row <= pixels.bottom >> TILE_SHIFT; row++)
        for (int column = pixels.left >> TILE_SHIFT; column <= pixels.right >> TILE_SHIFT;
             column++) {
            int left = MAX(pixels.left - column * TILE, 0), top = MAX(pixels.top - row * TILE, 0);
            int fours = (MIN(pixels.right - column * TILE, TILE - 1) - left) / 4 + 1;
            int twos = (MIN(pixels.bottom - row * TILE, TILE - 1) - top) / 2 + 1;
            uint32_t where = may_hide && (fours | twos) < 8
                                 ? REFERENCE_TO(left, top, fours, (uint32_t)twos)
                                 : REFERENCE;
            add_record(binner, &binner->slice->bins[row * binner->work->columns + column],
                       (Record){key, {binner->span_index, where | binner->stored}});
        }
}

static void add_quad(Binner *binner, const Pose *pose, size_t i) {
    const Work *work = binner->work;
    const Item *item = binner->span->item;
    Quad **quads = &work->stores[binner->span_index].quads, spare;
    Quad *quad = *quads ? *quads + binner->stored : &spare;
    if (!quad_make(quad, item, pose, i, work->plan->width, work->plan->height))
        return;
    binner->slice->drawn += item_counts(item);
    if (quad->solid) {
        add_stamp(binner, quad->pixels.left, quad->pixels.top, tiny_pixels(item),
                  depth_key(item, quad->z), quad->color);
        return;
    }
    if (!*quads) {
        *quads = mem_alloc(binner->span->rows * sizeof(Quad));
        binner->failed |= !*quads;
        if (!*quads)
            return;
        **quads = spare;
    }
    add_references(binner, quad->pixels,
                   depth_key(item, quad->z - (item_bulges(item) ? quad->radius : 0)));
    binner->stored++;
}

LANES_INLINE void add_spot(Binner *binner, const Run *run, const Pose *pose, size_t i, bool whole) {
    Spot **spots = &binner->work->stores[binner->span_index].spots;
    if (!*spots && !(*spots = mem_alloc(binner->span->rows * sizeof(Spot)))) {
        binner->failed = true;
        return;
    }
    Pixels pixels = {(uint16_t)run->left[i], (uint16_t)run->top[i], (uint16_t)run->right[i],
                     (uint16_t)run->bottom[i]};
    (*spots)[binner->stored] =
        (Spot){run->x[i],  run->y[i],      run->half_width[i], run->half_height[i],
               pose->z[i], run->radius[i], pose->color[i],     pixels};
    if (whole)
        add_record(binner, &binner->slice->bins[run->tile[i]],
                   (Record){(uint32_t)run->key[i],
                            {binner->span_index, (uint32_t)run->shape[i] | binner->stored}});
    else
        add_references(binner, pixels, (uint32_t)run->key[i]);
    binner->stored++;
}

static uint64_t gather_bits(const uint8_t *masks, size_t first, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < 64 && first + i < count; i += LANES)
        bits |= (uint64_t)masks[(first + i) / LANES] << i;
    return bits;
}

static void bin_plain(Binner *binner, const Pose *pose, size_t count) {
    const Item *item = binner->span->item;
    Bin *bins = binner->slice->bins;
    Run run;
    run_make(&run, binner->work, item, pose, count);
    for (size_t first = 0; first < count; first += 64) {
        uint64_t stamps = gather_bits(run.stamps, first, count);
        uint64_t shown = gather_bits(run.spots, first, count) | stamps;
        uint64_t whole = gather_bits(run.whole, first, count), whole_stamps = whole & stamps;
        binner->slice->drawn += item_counts(item) ? (size_t)__builtin_popcountll(shown) : 0;
        for (shown &= ~gather_bits(run.hidden, first, count); shown; shown &= shown - 1) {
            int bit = __builtin_ctzll(shown);
            size_t i = first + (size_t)bit;
            if (__builtin_expect(whole_stamps >> bit & 1, 1))
                add_record(
                    binner, &bins[run.tile[i]],
                    (Record){(uint32_t)run.key[i], {pose->color[i], (uint32_t)run.shape[i]}});
            else if (stamps >> bit & 1)
                add_stamp(binner, run.left[i], run.top[i], (uint32_t)run.shape[i] >> 16,
                          (uint32_t)run.key[i], pose->color[i]);
            else
                add_spot(binner, &run, pose, i, whole >> bit & 1);
        }
    }
}

// The next run arrives from memory while this one is worked on.
static void prefetch_run(const Span *span, Column column, size_t row) {
    const Chunk *chunk = sprites_chunk(span->item->now.sprites, column, span->first);
    if (!chunk || row >= span->rows)
        return;
    size_t size = chunk_row_size(chunk);
    for (size_t at = row * size; at < (row + run_length(row, span->rows)) * size; at += 64)
        __builtin_prefetch((const char *)chunk->data + at, 0, 2);
}

static void bin_span(Binner *binner, Pose *pose) {
    const Span *span = binner->span;
    bool plain = item_is_plain(span->item);

    for (size_t row = 0; row < span->rows && !binner->failed; row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        pose_place(pose, span, row, count);
        pose_dress(pose, span, row, count);
        prefetch_run(span, COLUMN_POSITION, row + RUN_ROWS);
        prefetch_run(span, COLUMN_COLOR, row + RUN_ROWS);
        if (plain) {
            bin_plain(binner, pose, count);
            continue;
        }
        pose_turn(pose, span, row, count);
        for (size_t i = 0; i < count; i++)
            add_quad(binner, pose, i);
    }
}

void KERNEL(bin_slice)(void *context, size_t index) {
    Work *work = context;
    Slice *slice = &work->slices[index];
    Pose pose = {0}; // the lanes past a run's end are read, though never used
    for (size_t i = slice->first_span; i < slice->end_span && !work->failed; i++) {
        Binner binner = {work, slice, &work->plan->spans.items[i], .span_index = (uint32_t)i};
        if (group_of(binner.span->item) != slice->group)
            slice_close(slice);
        slice->group = group_of(binner.span->item);
        bin_span(&binner, &pose);
        if (binner.failed)
            work->failed = true;
    }
    slice_close(slice);
}
