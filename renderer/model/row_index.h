// A spatial index of one object's rows: a bounding volume hierarchy (BVH) of their positions. It is
// reference-counted and immutable, and speaks only for blocks that are as it found them, so no edit
// has to maintain it.
#pragma once

#include "base/dynamic_array.h"
#include "base/math3d.h"
#include "renderer/model/sprites.h"

#include <stdatomic.h>

// Its rows run up to `end` in RowIndex.rows, from where its parent's or its elder sibling's leave
// off. Its first child follows it.
typedef struct IndexNode {
    float min[3], max[3]; // see RowIndex.origin
    uint32_t end;
    uint32_t second : 30; // its second child, or 0 for a leaf
    uint32_t axis : 2;    // along which the second child lies beyond the first
} IndexNode;

typedef struct IndexedBlock {
    uint64_t generation; // of its positions; 0 if it was left out
    size_t rows;
} IndexedBlock;

typedef struct RowIndex {
    uint64_t serial;        // of the object
    double origin[3], unit; // a node's point p is origin + p * unit in object space
    IndexNode *nodes;       // the root first
    uint32_t *rows;         // but for those that are not finite
    uint16_t *cells;        // where each of those is in its leaf's box: CELL_BITS an axis, x lowest
    struct RowIndex *next;  // in the cache
    atomic_size_t uses;
    size_t block_count;
    IndexedBlock blocks[];
} RowIndex;

enum { LEAF_ROWS = 128, CELL_BITS = 5, CELLS = 1 << CELL_BITS };

// A float in a node is within this share of the number that it stands for, plus this much.
#define INDEX_ROUNDING 1.2e-7
#define INDEX_UNDERFLOW 1e-30

typedef DYN_ARRAY(uint32_t) RowList;

typedef enum Overlap { OVERLAP_NONE, OVERLAP_PART, OVERLAP_WHOLE } Overlap;
typedef Overlap NodeTest(const void *context, const IndexNode *node);

// Whether it knows where the rows of this block are.
static inline bool row_index_holds(const RowIndex *index, const Sprites *sprites, size_t block) {
    const Chunk *positions = sprites->blocks[block].chunks[COLUMN_POSITION];
    return block < index->block_count && positions &&
           positions->generation == index->blocks[block].generation &&
           block_rows(sprites->count, block) == index->blocks[block].rows;
}

// Adds the rows of the leaves that pass the test, in no order. Some may be of blocks that it no
// longer holds. False if there are more than `most`, or memory runs out.
bool row_index_collect(const RowIndex *index, NodeTest *test, const void *context, size_t most,
                       RowList *list);
// Puts them in rising order, each once. False when memory runs out.
bool row_list_sort(RowList *list);
