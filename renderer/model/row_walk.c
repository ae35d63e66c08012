#include "renderer/model/row_walk.h"

#include "base/reclaim.h"
#include "renderer/model/row_index_cache.h"

// Rows that are read one by one cost about this many times as much as those read in order.
enum { SCATTERED_COST = 16 };

typedef struct BoxTest {
    const RowIndex *index;
    bool (*test)(const void *context, const Box *box);
    const void *context;
} BoxTest;

static Overlap test_box(const void *context, const IndexNode *node) {
    const BoxTest *own = context;
    const RowIndex *index = own->index;
    Box box;
    for (int i = 0; i < 3; i++) {
        const double size = MAX(-node->min[i], node->max[i]);
        const double pad = (size * INDEX_ROUNDING + INDEX_UNDERFLOW) * index->unit +
                           fabs(index->origin[i]) * 1e-15;
        box.min[i] = index->origin[i] + node->min[i] * index->unit - pad;
        box.max[i] = index->origin[i] + node->max[i] * index->unit + pad;
    }
    return own->test(own->context, &box) ? OVERLAP_PART : OVERLAP_NONE;
}

// Leaves the list with all the rows of the blocks that have changed, and none that are gone.
static bool add_unindexed(const RowIndex *index, const Sprites *sprites, size_t most,
                          RowList *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->items[kept] = list->items[i];
        kept += list->items[i] < sprites->count;
    }
    list->count = kept;
    for (size_t block = 0; block < blocks_for(sprites->count); block++) {
        const size_t rows =
            row_index_holds(index, sprites, block) ? 0 : block_rows(sprites->count, block);
        if (list->count + rows > most || !DYN_ARRAY_RESERVE(list, list->count + rows))
            return false;
        for (size_t i = 0; i < rows; i++)
            list->items[list->count++] = (uint32_t)(block * BLOCK_ROWS + i);
    }
    return true;
}

void row_walk_narrow(RowWalk *walk, const Sprites *sprites,
                     bool (*test)(const void *context, const Box *box), const void *context) {
    const bool before = mem_optional(true);
    const RowIndex *index = row_index_use(sprites);
    const size_t most = sprites->count / (row_index_forced() ? 1 : SCATTERED_COST);
    RowList *list = &walk->list;
    if (!index ||
        !row_index_collect(index, test_box, &(BoxTest){index, test, context}, most, list) ||
        !add_unindexed(index, sprites, most + sprites->count / 2, list) || !row_list_sort(list))
        DYN_ARRAY_FINISH(list);
    mem_release(index);
    mem_optional(before);
}

bool row_walk_next(RowWalk *walk) {
    const size_t end = walk->list.items ? walk->list.count : walk->total;
    if (walk->place >= end)
        return false;
    const uint32_t *listed = walk->list.items ? walk->list.items + walk->place : NULL;
    const size_t row = listed ? *listed : walk->place;
    const size_t most = MIN(end - walk->place, RUN_ROWS - row % RUN_ROWS);
    walk->enters_block = row / BLOCK_ROWS != walk->row / BLOCK_ROWS;
    walk->row = row;
    walk->count = listed ? 1 : most;
    while (walk->count < most && listed[walk->count] == row + walk->count)
        walk->count++;
    walk->place += walk->count;
    return true;
}

void row_walk_leave_block(RowWalk *walk) {
    const size_t end = (walk->row / BLOCK_ROWS + 1) * BLOCK_ROWS;
    if (!walk->list.items)
        walk->place = end;
    else
        while (walk->place < walk->list.count && walk->list.items[walk->place] < end)
            walk->place++;
}
