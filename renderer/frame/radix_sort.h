// A stable LSD radix sort, for blended sprites, the draw order of objects and colliding pairs.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct SortItem {
    uint32_t key;
    uint32_t data[2];
} SortItem;

// Sorts at most UINT32_MAX items by falling key. `spare` has room for as many. Returns whichever of
// the two holds the result, or NULL once another thread has set `cancelled`, which may be NULL.
SortItem *radix_sort_descending(SortItem *items, SortItem *spare, size_t count,
                                const atomic_bool *cancelled);

static inline SortItem *sort_far_to_near(SortItem *items, SortItem *spare, size_t count) {
    return radix_sort_descending(items, spare, count, NULL);
}

// By rising key.
SortItem *sort_near_to_far(SortItem *items, SortItem *spare, size_t count);
