#include "base/dynamic_array.h"

#include <stdlib.h>
#include <string.h>

bool dyn_array_sort(void *items, size_t count, size_t item_size,
                    int (*compare)(const void *, const void *)) {
    if (!mem_charge(count * item_size))
        return false;
    if (count)
        qsort(items, count, item_size, compare);
    mem_refund(count * item_size);
    return true;
}

bool dyn_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t count = MAX(wanted, *capacity + *capacity / 2 + 8);
    void *block;
    memcpy(&block, items, sizeof block);
    block = mem_resize(block, count * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = count;
    return true;
}
