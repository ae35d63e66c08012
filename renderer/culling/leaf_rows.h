// Tests the rows of a leaf against a tile's depths by their cells, before any is fetched: in a
// shuffled object, each is a cache miss.
#pragma once

#include "renderer/cpu/draw_record.h"
#include "renderer/culling/node_projection.h"
#include "renderer/frame/depth_key.h"

typedef struct LeafRows {
    const IndexNode *leaf;
    const uint32_t *rows;
    const uint16_t *cells;
    size_t count;
} LeafRows;

// A leaf's cells in view space.
typedef struct CellGrid {
    float first[3], steps[3][3]; // the middle of the first, and the way to the next along each axis
    float reach;                 // in pixels, from a cell's middle to what its row draws
    float depth;                 // the same, towards the eye
} CellGrid;

// The leaf must lie wholly ahead of the eye.
static inline CellGrid grid_of(const Tile *tile, const NodeProjection *projection,
                               const IndexNode *leaf, const NodeBounds *bounds) {
    CellGrid grid;
    double first[3], half[3], sides[3];
    for (int i = 0; i < 3; i++) {
        sides[i] = ((double)leaf->max[i] - leaf->min[i]) / CELLS;
        first[i] = leaf->min[i] + sides[i] / 2 + projection->ahead[i];
        half[i] = sides[i] * 0.501 + projection->spread[i] + INDEX_UNDERFLOW +
                  MAX(-leaf->min[i], leaf->max[i]) * INDEX_ROUNDING;
    }
    for (int i = 0; i < 3; i++) {
        grid.first[i] = (float)(dot3(projection->matrix[i], first) + projection->offset[i]);
        for (int j = 0; j < 3; j++)
            grid.steps[i][j] = (float)(projection->matrix[i][j] * sides[j]);
    }
    const double across = fabs(tile->left + TILE / 2.0 - projection->center[0]);
    const double down = fabs(tile->top + TILE / 2.0 - projection->center[1]);
    const bool perspective = projection->perspective;
    const double slope = perspective ? (MAX(across, down) + TILE / 2.0) / projection->focal : 0;
    const double zoom =
        sheared_radius(slope) * projection->focal / (perspective ? bounds->nearest : 1);
    const double(*matrix)[3] = projection->matrix;
    const double cell_radius =
        projection->stretched
            ? length3((double[]){box_extent(half, matrix[0]), box_extent(half, matrix[1]),
                                 box_extent(half, matrix[2])})
            : sqrt(dot3(half, half) * dot3(matrix[0], matrix[0]));
    const double error = cell_radius + 2 * bounds->rounding;
    grid.reach = (float)(error * zoom + pixel_reach(projection, projection->radius * zoom));
    grid.depth = (float)(error + projection->depth + bounds->bulge);
    return grid;
}

// The first pixel of the tile at or after a place, which may be one past its last.
SIMD_INLINE Ints pixel_from(Floats place) {
    return TILE - to_ints(floats_min(floats_max(TILE - place, floats_of(0)), floats_of(TILE)));
}

// Copies the rows that may show to `kept`, and returns their number.
SIMD_INLINE size_t keep_open_rows(const Tile *tile, const NodeProjection *projection,
                                  const Item *item, uint32_t key_margin, LeafRows all,
                                  const NodeBounds *bounds, uint32_t *kept) {
    const bool perspective = projection->perspective;
    const CellGrid grid = grid_of(tile, projection, all.leaf, bounds);
    if ((perspective && !(bounds->nearest > 0)) || !(grid.reach < TILE && grid.depth < 1e30F)) {
        memcpy(kept, all.rows, all.count * sizeof *kept);
        return all.count;
    }
    // From here on, the centre of the tile's pixel n is at n.
    const float focal = (float)projection->focal;
    const float origin[] = {(float)(projection->center[0] - 0.5 - tile->left),
                            (float)(projection->center[1] - 0.5 - tile->top)};
    alignas(64) int32_t cells[LEAF_ROWS + SIMD_WIDTH];
    uint32_t keys[LEAF_ROWS + SIMD_WIDTH], wheres[LEAF_ROWS + SIMD_WIDTH];
    for (size_t i = 0; i < all.count; i++)
        cells[i] = all.cells[i];
    ints_store(cells + all.count, ints_of(0));
    const bool stamps = grid.reach < STAMP / 2.0F - 0.01F;
    size_t count = 0;
    for (size_t i = 0; i < all.count; i += SIMD_WIDTH) {
        const Ints cell = ints_load(cells + i);
        const Floats u = to_floats(cell & (CELLS - 1)),
                     v = to_floats(cell >> CELL_BITS & (CELLS - 1));
        const Floats w = to_floats(cell >> 2 * CELL_BITS);
        Floats at[3];
        for (int j = 0; j < 3; j++)
            at[j] = grid.first[j] +
                    (u * grid.steps[j][0] + v * grid.steps[j][1] + w * grid.steps[j][2]);
        const Floats zoom = perspective ? focal / at[2] : floats_of(focal);
        const Floats x = at[0] * zoom + origin[0], y = at[1] * zoom + origin[1];
        const Ints left = pixel_from(x - grid.reach), right = pixel_from(x + grid.reach) - 1;
        const Ints top = pixel_from(y - grid.reach), bottom = pixel_from(y + grid.reach) - 1;
        const Ints inside =
            (left <= right) & (top <= bottom) & (LANE_NUMBERS < (int32_t)(all.count - i));
        Bits where = REFERENCE_TO((Bits)left, (Bits)top, (Bits)right, (Bits)bottom);
        if (stamps) {
            const Ints columns = ((2 << ((right - left) & 3)) - 1) * 0x1111;
            const Ints pixels = columns & ((16 << STAMP * ((bottom - top) & 3)) - 1);
            const Ints place = ((left >> 2) + 1) * STRIP_CELLS + (top + STAMP) * STRIP + (left & 3);
            where = (Bits)pixels << STAMP_SHIFT | (Bits)place;
        }
        ints_store(wheres + i, (Ints)where);
        ints_store(keys + i, depth_keys(item, at[2] - grid.depth) - (int32_t)key_margin);
        ints_store(kept + i, LANE_NUMBERS + (int32_t)i); // places, until few are left
        const unsigned bits = mask_bits(inside);
        simd_compress(wheres + count, wheres + i, bits);
        simd_compress(keys + count, keys + i, bits);
        simd_compress(kept + count, kept + i, bits);
        count += (size_t)__builtin_popcount(bits);
    }
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        const Record record = {keys[i], {0, wheres[i]}};
        kept[open] = kept[i];
        open += !(stamps ? stamp_hidden(tile, &record, BLEND_OPAQUE)
                         : record_hidden(tile, &record, BLEND_OPAQUE));
    }
    for (size_t i = 0; i < open; i++)
        kept[i] = all.rows[kept[i]];
    return open;
}
