// The first phase: sprites to records in their tiles' bins.
#include "renderer/cpu/bins.h"
#include "renderer/shade.h"

typedef struct Binner {
    Work *work;
    Slice *slice;
    const Span *span;
    uint32_t span_index, quad_count;
    bool failed;
} Binner;

// The sprites of a run, worked out as stamps.
typedef struct Stamps {
    alignas(32) int32_t key[RUN_ROWS];
    int32_t shape[RUN_ROWS]; // a record's data[1], for the tile that holds its top left
    int32_t tile[RUN_ROWS];
    int32_t left[RUN_ROWS], top[RUN_ROWS];
    // A bit for each sprite: stamps inside one tile, other stamps, and those too large for one.
    uint8_t whole[RUN_ROWS / LANES], split[RUN_ROWS / LANES], large[RUN_ROWS / LANES];
} Stamps;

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

static void add_quad(Binner *binner, const Pose *pose, size_t i) {
    const Work *work = binner->work;
    const Item *item = binner->span->item;
    Quad **quads = &work->quads[binner->span_index], spare;
    Quad *quad = *quads ? *quads + binner->quad_count : &spare;
    if (!quad_make(quad, item, pose, i, work->plan->width, work->plan->height))
        return;
    binner->slice->drawn += item_counts(item);
    uint32_t key = depth_key(item, quad->z);
    if (quad->solid) {
        uint32_t row = (1U << item->supersample) - 1;
        uint32_t pixels = row * 0x1111 & ((1U << STAMP * item->supersample) - 1);
        add_stamp(binner, quad->left, quad->top, pixels, key, quad->color);
        return;
    }
    if (!*quads) {
        *quads = mem_alloc(binner->span->rows * sizeof(Quad));
        binner->failed |= !*quads;
        if (!*quads)
            return;
        **quads = spare;
    }
    Record record = {key, {binner->span_index, binner->quad_count++}};
    for (int row = quad->top >> TILE_SHIFT; row <= quad->bottom >> TILE_SHIFT; row++)
        for (int column = quad->left >> TILE_SHIFT; column <= quad->right >> TILE_SHIFT; column++)
            add_record(binner, &binner->slice->bins[row * work->columns + column], record);
}

// Whether the item's small sprites can be stamped without making their quads.
static bool item_stamps(const Item *item) {
    const Style *style = &item->now.sprites->style;
    return !item->now.texture && !item->tilted && style->anchor[0] == 0.5 &&
           style->anchor[1] == 0.5 && !item_rotates(item);
}

// The pixels of a disc or a square, by the same arithmetic as fragments_locate().
LANES_INLINE Ints stamp_pixels(Floats dx, Floats dy, Floats a, Floats b, bool square, int side) {
    Floats per_x = 1 / a, per_y = 1 / b, u[STAMP];
    Ints pixels = {0};
    for (int i = 0; i < side; i++) {
        u[i] = (dx + (float)i) * per_x;
        u[i] *= u[i];
    }
    for (int j = side; j-- > 0;) {
        Floats v = (dy + (float)j) * per_y;
        v *= v;
        pixels <<= STAMP - side;
        for (int i = side; i-- > 0;) // a true mask is -1
            pixels += pixels - ((square ? floats_max(u[i], v) : u[i] + v) < 1);
    }
    return pixels;
}

// The vector form of quad_make(), for flat, untextured, unrotated sprites.
static void make_stamps(const Work *work, const Item *item, const Pose *pose, size_t count,
                        Stamps *restrict stamps) {
    const View *view = item->view;
    const bool orthographic = view->orthographic, size_px = item->now.size_px;
    const Shape shape = item->now.sprites->style.shape;
    const float focal = (float)view->focal, nearest = orthographic ? -DEPTH_FAR : DEPTH_NEAR;
    const float center_x = (float)view->center[0], center_y = (float)view->center[1];
    const float tiny_half = TINY_SIDE / 2 * (float)item->supersample;
    const int least_alpha = item->blend == BLEND_OPAQUE ? 128 : 1, columns = work->columns;
    const Ints tiny_stamps = ints_of(item->supersample == 1 ? -1 : 0);
    const Ints shape_stamps = ints_of(shape == SHAPE_DISC || shape == SHAPE_SQUARE ? -1 : 0);
    for (size_t i = 0; i < count; i += LANES) {
        Floats z = (Floats)ints_load(pose->z + i);
        Floats zoom = orthographic ? floats_of(focal) : focal / z;
        Floats scale = size_px ? floats_of(0.5F) : zoom * 0.5F;
        Floats a = (Floats)ints_load(pose->width + i) * scale;
        Floats b = (Floats)ints_load(pose->height + i) * scale;
        Floats x = (Floats)ints_load(pose->x + i) * zoom, y = (Floats)ints_load(pose->y + i) * zoom;
        Floats half = floats_max(a, b);
        Ints tiny = half < tiny_half;
        Ints shown = ((Ints)LANE_NUMBERS < (int)(count - i)) & (z > nearest) & (z < DEPTH_FAR) &
                     (a > 0) & (b > 0) & (floats_abs(x) < half + (center_x + 1)) &
                     (floats_abs(y) < half + (center_y + 1)) &
                     ((Ints)((Bits)ints_load(pose->color + i) >> 24) >= least_alpha);
        Ints small = shown & choose(tiny, tiny_stamps, shape_stamps & (half <= STAMP / 2.0F));
        stamps->large[i / LANES] = (uint8_t)mask_bits(shown & ~small);
        stamps->whole[i / LANES] = stamps->split[i / LANES] = 0;
        if (!mask_bits(small))
            continue;

        // A tiny sprite is as wide as a pixel. Adding the apron makes truncation round down.
        a = (Floats)choose(tiny, (Ints)floats_of(0.5F), (Ints)a);
        b = (Floats)choose(tiny, (Ints)floats_of(0.5F), (Ints)b);
        x = (Floats)(small & (Ints)(x + center_x - (0.5F + SAMPLE_BIAS)));
        y = (Floats)(small & (Ints)(y + center_y - (0.5F + SAMPLE_BIAS)));
        Floats nudge = (Floats)(tiny & (Ints)floats_of(2 * SAMPLE_BIAS)) + (2 * STAMP + 1);
        Ints left = to_ints((Floats)(small & (Ints)(x - a + nudge))) - 2 * STAMP;
        Ints top = to_ints((Floats)(small & (Ints)(y - b + nudge))) - 2 * STAMP;
        Floats dx = to_floats(left) - x, dy = to_floats(top) - y;
        int side = mask_bits(small & (half > 1.5F)) ? 4 : 3;
        Ints pixels = shape == SHAPE_SQUARE ? stamp_pixels(dx, dy, a, b, true, STAMP)
                      : side == 3           ? stamp_pixels(dx, dy, a, b, false, 3)
                                            : stamp_pixels(dx, dy, a, b, false, STAMP);
        pixels = choose(tiny, ints_of(1), pixels);

        Ints in_x = left & (TILE - 1), in_y = top & (TILE - 1);
        small &= (pixels != 0) & (left < work->plan->width) & (top < work->plan->height);
        Ints whole = small & ((left | top) >= 0) & (in_x <= TILE - side) & (in_y <= TILE - side);
        ints_store(stamps->key + i, depth_keys(item, z));
        ints_store(stamps->shape + i,
                   (Ints)((Bits)pixels << 16) | ((in_y + STAMP) * TILE_STRIDE + in_x + STAMP));
        ints_store(stamps->tile + i, (top >> TILE_SHIFT) * columns + (left >> TILE_SHIFT));
        ints_store(stamps->left + i, left);
        ints_store(stamps->top + i, top);
        stamps->whole[i / LANES] = (uint8_t)mask_bits(whole);
        stamps->split[i / LANES] = (uint8_t)mask_bits(small & ~whole);
    }
}

static uint64_t gather_bits(const uint8_t *masks, size_t first, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < 64 && first + i < count; i += LANES)
        bits |= (uint64_t)masks[(first + i) / LANES] << i;
    return bits;
}

static void bin_stamps(Binner *binner, Pose *pose, size_t row, size_t count) {
    const Item *item = binner->span->item;
    Bin *bins = binner->slice->bins;
    Stamps stamps;
    bool turned = false;
    make_stamps(binner->work, item, pose, count, &stamps);
    for (size_t first = 0; first < count; first += 64) {
        uint64_t whole = gather_bits(stamps.whole, first, count);
        uint64_t split = gather_bits(stamps.split, first, count);
        uint64_t large = gather_bits(stamps.large, first, count);
        binner->slice->drawn += item_counts(item) ? (size_t)__builtin_popcountll(whole | split) : 0;
        if (large && !turned)
            pose_turn(pose, binner->span, row, count);
        turned |= large != 0;
        for (uint64_t bits = whole | split | large; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            size_t i = first + (size_t)bit;
            if (__builtin_expect(whole >> bit & 1, 1))
                add_record(
                    binner, &bins[stamps.tile[i]],
                    (Record){(uint32_t)stamps.key[i], {pose->color[i], (uint32_t)stamps.shape[i]}});
            else if (split >> bit & 1)
                add_stamp(binner, stamps.left[i], stamps.top[i], (uint32_t)stamps.shape[i] >> 16,
                          (uint32_t)stamps.key[i], pose->color[i]);
            else
                add_quad(binner, pose, i);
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
    bool stamps = item_stamps(span->item);
    for (size_t row = 0; row < span->rows && !binner->failed; row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        pose_place(pose, span, row, count);
        pose_dress(pose, span, row, count);
        prefetch_run(span, COLUMN_POSITION, row + RUN_ROWS);
        prefetch_run(span, COLUMN_COLOR, row + RUN_ROWS);
        if (stamps) {
            bin_stamps(binner, pose, row, count);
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
        Binner binner = {work, slice, &work->plan->spans.items[i], (uint32_t)i, 0, false};
        if (group_of(binner.span->item) != slice->group)
            slice_close(slice);
        slice->group = group_of(binner.span->item);
        bin_span(&binner, &pose);
        if (binner.failed)
            work->failed = true;
    }
    slice_close(slice);
}
