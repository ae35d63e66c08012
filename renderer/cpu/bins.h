// What passes between the two phases of a frame. First each slice of the sprites is projected and
// binned to tiles; then each tile is drawn from the slices' bins, in the slices' order. So the
// pixels do not depend on how many threads there are.
#pragma once

#include "base/lanes.h"
#include "renderer/frame/backend.h"
#include "renderer/frame/sort.h"
#include "renderer/primitives/quad/quad.h"

#include <stdatomic.h>

// A tile's buffers have an apron, so that a stamp which straddles its edge needs no clipping.
enum { TILE_SHIFT = 6, TILE = 1 << TILE_SHIFT, STAMP = 4, TILE_STRIDE = TILE + 2 * STAMP };

// A record is one sprite in one tile, in one of two forms.
//   A stamp, for a plain sprite of up to 4 x 4 pixels: data[0] is its colour, and data[1] has its
//   16 pixels as bits, above its offset in the tile's buffers.
//   A reference to a spot or a quad: data[0] is its span. data[1] has its place among the span's,
//   and above that the bit REFERENCE, which a stamp's offset never reaches.
typedef Keyed Record;

enum { REFERENCE = 1 << 13 };
_Static_assert(BLOCK_ROWS - 1 < REFERENCE && TILE_STRIDE * TILE_STRIDE <= REFERENCE, "see Record");

// A small opaque sprite's reference also has its rectangle in the tile, up to 7 blocks of 4 x 2
// pixels each way. So it can be found hidden without being fetched.
#define REFERENCE_TO(left, top, across, down)                                                      \
    (REFERENCE | (left) << 14 | (top) << 20 | (across) << 26 | (down) << 29)

typedef struct Reference {
    int place, left, top, across, down;
} Reference;

static inline Reference record_reference(const Record *record) {
    uint32_t bits = record->data[1];
    return (Reference){bits % REFERENCE, (bits >> 14) % TILE, (bits >> 20) % TILE, bits >> 26 & 7,
                       bits >> 29};
}

static inline bool record_is_stamp(const Record *record) {
    return !(record->data[1] & REFERENCE);
}

static inline bool item_may_hide(const Item *item) {
    return item->blend == BLEND_OPAQUE && !item->tilted;
}

// Such spheres' records have the key of their nearest point. Their pixels have keys of their own.
static inline bool item_bulges(const Item *item) {
    return item_may_hide(item) && !item->now.texture &&
           item->now.sprites->style.shape == SHAPE_SPHERE;
}

// A plain sprite that is no stamp. It becomes a quad only when it is drawn.
typedef struct Spot {
    float x, y, half_width, half_height; // in pixels
    float z, radius;                     // in view units
    uint32_t color;
    Pixels pixels;
} Spot;

// What a span's references point to: spots if its sprites are plain, and else quads.
typedef struct Store {
    Spot *spots;
    Quad *quads;
} Store;

// A group is a pass and a blend mode, numbered in drawing order.
static inline uint32_t group_of(const Item *item) {
    return item->layer << 2 | item->blend;
}

typedef struct Segment {
    struct Segment *next;
    uint32_t group, count;
    Record records[];
} Segment;

typedef struct Bin {
    Record *next, *end; // the room in `last`
    Segment *first, *last;
} Bin;

typedef struct Slice {
    size_t first_span, end_span;
    Bin *bins; // one for each tile
    VECTOR(void *) slabs;
    char *room;
    size_t room_size;
    VECTOR(Bin *) open; // the bins that have a segment of the present group
    uint32_t group;
    size_t drawn;
} Slice;

// What a sample of the first opaque sprites hides in a tile. Each cell has the farthest depth in
// itself and the next cells right and down, so it holds for a sprite of its size that starts in it.
enum { CELL_SHIFT = 3, CELL = 1 << CELL_SHIFT, CELLS = TILE / CELL };
typedef int32_t Cover[CELLS][CELLS];

static inline bool item_is_scouted(const Item *item) {
    return !item->layer && item->blend == BLEND_OPAQUE;
}

typedef struct Work {
    const Plan *plan;
    Image *image;
    int columns, rows; // of tiles
    Slice *slices;
    size_t slice_count;
    Store *stores;   // for each span
    uint64_t *tiles; // the busiest first: a count of records above a tile's number
    Cover *covers;   // for each tile, or NULL
    bool scouting;   // this drawing is of the sample, and fills `covers`
    atomic_bool failed;
} Work;

// Gives a bin room for more records. False when memory runs out.
bool slice_extend(Slice *slice, Bin *bin);
// Closes the segments of the present group.
void slice_close(Slice *slice);
void slice_finish(Slice *slice);

// The kernels are compiled once for each set of instructions. Each takes a Work.
void bin_slice_portable(void *work, size_t index);
void draw_tile_portable(void *work, size_t index);
void bin_slice_avx2(void *work, size_t index);
void draw_tile_avx2(void *work, size_t index);
