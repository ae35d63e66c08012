#include "base/vector.h"

#include <string.h>

bool vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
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
