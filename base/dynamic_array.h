// A growable array of any type. Zeroed, it is empty.
#pragma once

#include "base/allocator.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// These two are false, and change nothing, when memory runs out.
#define VECTOR_RESERVE(vector, wanted)                                                             \
    ((wanted) <= (vector)->capacity ||                                                             \
     vector_grow(&(vector)->items, &(vector)->capacity, wanted, sizeof *(vector)->items))
#define VECTOR_PUSH(vector, ...)                                                                   \
    (VECTOR_RESERVE(vector, (vector)->count + 1) &&                                                \
     ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

#define VECTOR_FINISH(vector)                                                                      \
    (mem_release((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

// qsort() takes a copy of what it sorts, so this too is false when memory runs out.
#define VECTOR_SORT(vector, compare)                                                               \
    vector_sort((vector)->items, (vector)->count, sizeof *(vector)->items, compare)

bool vector_sort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *));
bool vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
