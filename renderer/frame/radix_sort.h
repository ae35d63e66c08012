// The order of blended sprites.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct SortItem {
    uint32_t key;
    uint32_t data[2];
} SortItem;

// Sorts by falling key, keeping the order of equal ones. `spare` has room for as many. Returns
// whichever of the two holds the result.
SortItem *sort_far_to_near(SortItem *items, SortItem *spare, size_t count);
// The same, by rising key.
SortItem *sort_near_to_far(SortItem *items, SortItem *spare, size_t count);
