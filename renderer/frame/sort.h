// The order of blended sprites.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Keyed {
    uint32_t key;
    uint32_t data[2];
} Keyed;

// Sorts by falling key, keeping the order of equal ones. `spare` has room for as many. Returns
// whichever of the two holds the result.
Keyed *sort_far_to_near(Keyed *items, Keyed *spare, size_t count);
// The same, by rising key.
Keyed *sort_near_to_far(Keyed *items, Keyed *spare, size_t count);
