#include "renderer/frame/radix_sort.h"

#include "base/dynamic_array.h"

#include <string.h>

enum { FEW = 24, MAX_DIGIT_BITS = 11, STRIP = 1 << 20 };

static void insertion_sort(SortItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].key < item.key; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

// A pass over the items goes a strip at a time, and stops early if the sort is cancelled.
static size_t strip_end(size_t start, size_t count, const atomic_bool *cancelled) {
    return cancelled && *cancelled ? start : MIN(start + STRIP, count);
}

// It sorts on only the bits in which the keys differ.
SortItem *radix_sort_descending(SortItem *items, SortItem *spare, size_t count,
                                const atomic_bool *cancelled) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return items;
    }
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0, end; (end = strip_end(i, count, cancelled)) > i;)
        for (; i < end; i++) {
            least = MIN(least, items[i].key);
            most = MAX(most, items[i].key);
        }
    if (least == most)
        return cancelled && *cancelled ? NULL : items;
    int bits = 32 - __builtin_clz(most - least), widest = count > 1024 ? MAX_DIGIT_BITS : 8;
    int digits = (bits + widest - 1) / widest, width = (bits + digits - 1) / digits;
    uint32_t mask = (1U << width) - 1, starts[1 << MAX_DIGIT_BITS];
    for (int shift = 0; shift < bits; shift += width) {
        memset(starts, 0, sizeof(uint32_t) << width);
        for (size_t i = 0, end; (end = strip_end(i, count, cancelled)) > i;)
            for (; i < end; i++)
                starts[(most - items[i].key) >> shift & mask]++;
        for (uint32_t i = 0, sum = 0; i <= mask; i++) {
            sum += starts[i];
            starts[i] = sum - starts[i];
        }
        for (size_t i = 0, end; (end = strip_end(i, count, cancelled)) > i;)
            for (; i < end; i++)
                spare[starts[(most - items[i].key) >> shift & mask]++] = items[i];
        SortItem *sorted = spare;
        spare = items;
        items = sorted;
    }
    return cancelled && *cancelled ? NULL : items;
}

static SortItem *invert_keys(SortItem *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        items[i].key = ~items[i].key;
    return items;
}

SortItem *sort_near_to_far(SortItem *items, SortItem *spare, size_t count) {
    return invert_keys(sort_far_to_near(invert_keys(items, count), spare, count), count);
}
