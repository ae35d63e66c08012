// The second phase: a tile's records to its pixels.
#include "renderer/cpu/tile.h"

typedef void (*QuadDrawer)(Tile *tile, const Record *record);

// Each blend mode has its own copy of the loops, and the quads' are kept apart from the stamps'.
LANES_INLINE void draw_records(Tile *tile, const Record *records, size_t count,
                               const char *upcoming, Blend blend, QuadDrawer quad_drawer) {
    enum { AHEAD = 3 };
    const bool has_depth = blend == BLEND_OPAQUE || tile->has_depth;
    for (size_t i = 0; i < count; i++) {
        if (upcoming)
            __builtin_prefetch(upcoming + i * sizeof(Record));
        if (record_is_stamp(&records[i])) {
            draw_stamp(tile, &records[i], blend, has_depth);
            continue;
        }
        if (blend == BLEND_OPAQUE && reference_hidden(tile, &records[i]))
            continue;
        if (i + AHEAD < count && !record_is_stamp(&records[i + AHEAD]))
            prefetch_reference(tile, &records[i + AHEAD]);
        quad_drawer(tile, &records[i]);
    }
}

#define RECORD_LOOP(name, blend)                                                                   \
    __attribute__((noinline)) static void name##_quad(Tile *tile, const Record *record) {          \
        draw_reference(tile, record, blend);                                                       \
    }                                                                                              \
    static void name(Tile *tile, const Record *records, size_t count, const void *upcoming) {      \
        draw_records(tile, records, count, upcoming, blend, name##_quad);                          \
    }

RECORD_LOOP(draw_opaque, BLEND_OPAQUE)
RECORD_LOOP(draw_alpha, BLEND_ALPHA)
RECORD_LOOP(draw_additive, BLEND_ADDITIVE)

// Walks one tile's segments through all the slices.
typedef struct Cursor {
    const Work *work;
    size_t tile, slice;
    const Segment *segment; // NULL at the end
} Cursor;

static void cursor_advance(Cursor *cursor) {
    cursor->segment = cursor->segment ? cursor->segment->next : NULL;
    while (!cursor->segment && cursor->slice < cursor->work->slice_count)
        cursor->segment = cursor->work->slices[cursor->slice++].bins[cursor->tile].first;
}

static bool draw_sorted(Tile *tile, Cursor *cursor) {
    uint32_t group = cursor->segment->group;
    size_t count = 0;
    for (Cursor ahead = *cursor; ahead.segment && ahead.segment->group == group;
         cursor_advance(&ahead))
        count += ahead.segment->count;
    Record *records = mem_alloc(2 * count * sizeof(Record));
    if (!records)
        return false;
    for (size_t at = 0; cursor->segment && cursor->segment->group == group;
         cursor_advance(cursor)) {
        memcpy(records + at, cursor->segment->records, cursor->segment->count * sizeof(Record));
        at += cursor->segment->count;
    }
    draw_alpha(tile, sort_far_to_near(records, records + count, count), count, NULL);
    mem_release(records);
    return true;
}

static void fill(void *cells, size_t count, uint32_t value) {
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)cells)[i] = value;
}

static size_t image_index(const Tile *tile, int y) {
    return (size_t)(tile->top + y) * (size_t)tile->work->image->width + (size_t)tile->left;
}

static void store_depth(const Tile *tile, const Layer *pass) {
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < tile->width; x++) {
            uint32_t key = (uint32_t)tile->depth[tile_cell(x, y)];
            if (key != KEY_CLEAR)
                tile->work->image->depth[image_index(tile, y) + (size_t)x] =
                    layer_distance(pass, key);
        }
}

static void store_cover(const Tile *tile, Cover cover) {
    for (int down = 0; down < CELLS; down++)
        for (int across = 0; across < CELLS; across++) {
            int32_t farthest = tile->has_depth ? 0 : KEY_CLEAR;
            for (int y = down * CELL; tile->has_depth && y < MIN((down + 2) * CELL, TILE); y++)
                for (int x = across * CELL; x < MIN((across + 2) * CELL, TILE); x++)
                    farthest = MAX(farthest, tile->depth[tile_cell(x, y)]);
            cover[down][across] = farthest;
        }
}

static bool draw_pass(Tile *tile, Cursor *cursor) {
    uint32_t pass = cursor->segment->group >> 2;
    tile->has_depth = (cursor->segment->group & 3) == BLEND_OPAQUE;
    if (tile->has_depth)
        fill(tile->depth, TILE_CELLS, KEY_CLEAR);
    while (cursor->segment && cursor->segment->group >> 2 == pass) {
        const Segment *segment = cursor->segment;
        if ((segment->group & 3) == BLEND_ALPHA) {
            if (!draw_sorted(tile, cursor))
                return false;
            continue;
        }
        cursor_advance(cursor);

        ((segment->group & 3) == BLEND_OPAQUE ? draw_opaque : draw_additive)(
            tile, segment->records, segment->count, cursor->segment);
    }
    if (tile->has_depth && tile->work->image->depth)
        store_depth(tile, &tile->work->plan->layers.items[pass]);
    return true;
}

void KERNEL(draw_tile)(void *context, size_t index) {
    Work *work = context;
    Image *image = work->image;
    Cursor cursor = {.work = work, .tile = (uint32_t)work->tiles[index]};
    Tile tile;
    tile.work = work;
    tile.has_depth = false;
    tile.left = (int)cursor.tile % work->columns * TILE;
    tile.top = (int)cursor.tile / work->columns * TILE;
    tile.width = MIN(TILE, image->width - tile.left);
    tile.height = MIN(TILE, image->height - tile.top);
    for (int y = 0; image->depth && y < tile.height; y++)
        for (int x = 0; x < tile.width; x++)
            image->depth[image_index(&tile, y) + (size_t)x] = INFINITY;

    cursor_advance(&cursor);
    bool empty = !cursor.segment;
    fill(tile.color, empty ? tile_cell(TILE, 0) : TILE_CELLS,
         color_premultiply(work->plan->frame->setting.background));
    while (cursor.segment && !work->failed)
        if (!draw_pass(&tile, &cursor))
            work->failed = true;
    if (work->scouting)
        store_cover(&tile, work->covers[cursor.tile]);
    for (int y = 0; y < tile.height && !work->scouting; y++)
        memcpy(image->pixels + image_index(&tile, y), tile.color + tile_cell(0, empty ? 0 : y),
               (size_t)tile.width * sizeof(uint32_t));
}
