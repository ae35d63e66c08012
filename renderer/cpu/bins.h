// What passes between the two phases of a frame. First each slice of the primitives is projected
// and binned to tiles; then each tile is drawn from the slices' bins, in the slices' order. So the
// pixels do not depend on how many threads there are.
//
// A large frame takes both phases several times, a *wave* of spans at a time, so that its records
// need memory in proportion to the picture. The pixels do not depend on where the waves end either.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/frame/radix_sort.h"
#include "renderer/primitives/k_buffer.h"

// A record is one primitive in one tile, in one of two forms.
//   A stamp: data[0] is its colour, and data[1] has its 16 pixels as bits, above its tile_cell()
//   and the bit PEELED_STAMP. A reference to a footprint: data[0] is its span, and data[1] has its
//   place among the span's, then the bit REFERENCE, which a cell never reaches, and then its patch.
// An additive one is followed by its emission.
typedef SortItem Record;

typedef struct EmissionRecord {
    Record record;
    float emission;
} EmissionRecord;

enum { REFERENCE = 1 << 13, PEELED_STAMP = 1 << 14, STAMP_SHIFT = 16 };
_Static_assert(BLOCK_ROWS - 1 < REFERENCE && TILE_CELLS - 1 < REFERENCE, "see Record");

// For the pixels of a rectangle in a tile. Rows go in pairs, to fit.
#define REFERENCE_TO(left, top, right, bottom)                                                     \
    (REFERENCE | (left) / STRIP << 14 | (right) / STRIP << 18 | (top) / 2 << 22 |                  \
     (bottom) / 2 << 27)

#define PATCH_LEFT(bits) ((bits) >> 14 & 15)
#define PATCH_RIGHT(bits) ((bits) >> 18 & 15)
#define PATCH_TOP(bits) (((bits) >> 22 & 31) * 2)
#define PATCH_BOTTOM(bits) (((bits) >> 27) * 2 + 1)

static inline Patch record_patch(const Record *record) {
    uint32_t bits = record->data[1];
    return (Patch){PATCH_LEFT(bits), PATCH_RIGHT(bits), PATCH_TOP(bits), PATCH_BOTTOM(bits)};
}

static inline bool record_is_stamp(const Record *record) {
    return !(record->data[1] & REFERENCE);
}

// What is known of some records.
typedef struct DepthRange {
    int32_t least, most;
    bool references; // not all are stamps
} DepthRange;

static inline DepthRange depths_join(DepthRange a, DepthRange b) {
    return (DepthRange){MIN(a.least, b.least), MAX(a.most, b.most), a.references || b.references};
}

// The footprints that a span's references point to, and how to draw them.
typedef struct FootprintStore {
    int32_t *footprints;
    uint32_t words, room; // in each footprint; for so many footprints
    const Item *item;
    RasterFunction raster_function;
    DepthRange depths; // of all the span's records
} FootprintStore;

typedef struct Segment {
    struct Segment *next;
    uint32_t pass, size; // in bytes
    char records[];
} Segment;

typedef struct Bin {
    char *next, *end; // the room in `last`
    Segment *first, *last;
    size_t room; // in all its segments
} Bin;

typedef struct Slice {
    size_t first_span, end_span;
    Bin *bins; // one for each tile
    DYN_ARRAY(void *) slabs;
    char *room;
    size_t room_size, bytes; // in the last slab, and all that it has taken
    DYN_ARRAY(Bin *) open;   // the bins that have a segment of the present pass
    uint32_t pass;
    size_t drawn;
} Slice;

typedef struct DensityFront {
    int32_t key;
    uint32_t *colors; // premultiplied; they start clear
} DensityFront;

// The rows of the picture from `top` on.
typedef struct RowRange {
    uint32_t *color;
    float *distances; // or NULL
    int32_t *keys;    // or NULL
    int top;
    // For each density of a peeled layer that follows, a picture of the layers in front of its key.
    const DensityFront *fronts;
    size_t front_count;
} RowRange;

// A tile while its passes are drawn.
typedef struct TileState {
    Tile tile;
    bool started;         // by an earlier wave
    const Layer *layer;   // of its depths
    const Pass *emitting; // the additive pass whose sums it holds, or NULL
    float *distances;     // where they go, or NULL
    size_t stride;        // between their rows
} TileState;

typedef struct BinnedFrame {
    const Plan *plan;
    const Image *shadow_maps; // the plan's inputs, drawn; NULL in the prepass
    int columns, rows;        // of tiles
    // The wave. Its end comes nearer once its slices have taken more bytes than the budget.
    size_t first_span, budget;
    atomic_size_t end_span, bytes;
    DYN_ARRAY(Slice) slices;
    FootprintStore *stores; // for each span
    DepthRange *depths;     // for each pass, within the wave
    void **kept;            // for each tile that earlier waves drew in, a block for kept_tile()
    bool *keyed;            // for each tile: the picture's keys there may not all be clear
    CoarseDepth coarse;     // of the first layer; it may have no cells
    size_t prepass_stride;  // if not 0, one of so many runs of the first pass is drawn
    size_t drawn;
    atomic_bool failed;
} BinnedFrame;

// Sorted opaque records are tested so many at a time.
enum { GROUP = MAX_SIMD_WIDTH };

// Some passes of a wave, drawn in some tiles.
typedef struct TileSweep {
    const BinnedFrame *work;
    size_t first_pass, end_pass;
    RowRange stretch;
    bool continued;     // by the next wave, so the tiles are kept and the picture gets nothing
    CoarseDepth coarse; // if it has cells, they get the farthest depth in each
    uint64_t *tiles;    // the busiest first: room for so many records, above a tile's number
    size_t tile_count;
    Record **scratch; // for each task: room for twice the records of its first tile and a GROUP
    atomic_size_t next;
} TileSweep;

// Or NULL. Its distances follow it if the frame needs them, and then its k-buffer likewise.
static inline TileState *kept_tile(const BinnedFrame *work, size_t tile) {
    char *block = work->kept ? work->kept[tile] : NULL;
    return block ? (TileState *)(void *)(block + -(uintptr_t)block % alignof(TileState)) : NULL;
}

static inline size_t kept_distances_size(const TileSweep *sweep) {
    return sweep->stretch.distances ? sizeof(float) * TILE * TILE : 0;
}

// An alpha pass is sorted as a whole, so a wave cannot end inside one.
static inline bool wave_may_end_before(const Span *span) {
    const Item *item = span->item, *before = span[-1].item;
    return item->blend != BLEND_ALPHA || before->blend != BLEND_ALPHA ||
           item->layer != before->layer;
}

// Such a pass is not drawn a tile at a time, so its spans are not binned with the rest.
static inline bool pass_needs_picture(const Pass *pass) {
    return pass->kind == PASS_LIQUID || pass->kind == PASS_SSAO || pass->kind == PASS_DENSITY;
}

static inline bool work_stopped(const BinnedFrame *work) {
    return work->failed || drawing_cancelled(&work->plan->drawing);
}

// Gives a bin room for more records. False when memory runs out.
bool slice_extend(Slice *slice, Bin *bin);
// Memory that lasts as long as the slice, or NULL. Threads would queue at the heap for small
// blocks.
void *slice_take(Slice *slice, size_t size);
// Closes the segments of the present pass.
void slice_close(Slice *slice);
void slice_finish(Slice *slice);

// Takes a BinnedFrame, and a slice's number.
Task KERNEL_VERSIONS(bin_slice);
// Takes a TileSweep. It draws the tile of its number, and then those that no task has taken.
Task KERNEL_VERSIONS(draw_tiles);
