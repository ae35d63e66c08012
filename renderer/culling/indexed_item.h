// An item of a plan whose object has a row index, and how to gather some of its rows.
#pragma once

#include "renderer/culling/node_projection.h"

// A column that drawing reads, which has the same type in all the blocks that are culled.
typedef struct GatheredColumn {
    Column column;
    const Chunk *pattern;
    size_t row_size;
    const char **starts; // of each block's data, or NULL for one that is not culled
} GatheredColumn;

// What one span of the culled item draws.
typedef struct RowGroup {
    size_t first_span, end_span; // that it stands for
    size_t first, count;         // in the item's `kept`, or if it is `whole` in the object
    bool whole;                  // it is a block that is not culled
} RowGroup;

typedef struct IndexedItem {
    Item *item;
    const Sprites *whole;
    const RowIndex *index;
    const Pass *pass;
    size_t first_span, end_span;
    bool joins;                        // the kept rows of several spans may share one
    Span pattern;                      // what its culled spans share, with the planes of any
    Reach reach;                       // of any
    size_t rows;                       // in those spans
    DYN_ARRAY(GatheredColumn) columns; // the positions first

    bool selected; // `kept` has all its rows that can show
    RowList kept;
    DYN_ARRAY(RowGroup) groups;
    Sprites *subset; // with a block for each group
} IndexedItem;

// With the fields up to `joins` set. False if no span can be culled, or memory runs out.
bool indexed_item_init(IndexedItem *indexed, const Span *spans);
void indexed_item_finish(IndexedItem *indexed);

static inline bool block_is_culled(const IndexedItem *indexed, size_t block) {
    return indexed->columns.items->starts[block];
}

// These two fill a block of a copy from sprites_copy_empty(). The first gives it new chunks with
// room for so many rows, and no stats, and is false when memory runs out.
bool subset_make_room(const IndexedItem *indexed, Sprites *subset, size_t block, size_t rows);
void subset_gather(const IndexedItem *indexed, const Sprites *subset, size_t block,
                   const uint32_t *rows, size_t count);
