// A growable array of any type. Zeroed, it is empty.
#pragma once

#include "base/allocator.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#define DYN_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// These two are false, and change nothing, when memory runs out.
#define DYN_ARRAY_RESERVE(array, wanted)                                                           \
    ((wanted) <= (array)->capacity ||                                                              \
     dyn_array_grow(&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items))
#define DYN_ARRAY_PUSH(array, ...)                                                                 \
    (DYN_ARRAY_RESERVE(array, (array)->count + 1) &&                                               \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define DYN_ARRAY_FINISH(array)                                                                    \
    (mem_release((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

// qsort() takes a copy of what it sorts, so this too is false when memory runs out.
#define DYN_ARRAY_SORT(array, compare)                                                             \
    dyn_array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

bool dyn_array_sort(void *items, size_t count, size_t item_size,
                    int (*compare)(const void *, const void *));
bool dyn_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
