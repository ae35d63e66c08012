// An immutable list that grows a little at a time keeps its newest items in an overflow area, apart
// from a base that its versions share. An extension copies only that area, until those copies have
// cost as much as one of the whole; then the two are merged. So an item costs O(sqrt(n)).
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LEAST_SHARED_BASE = 256 };

typedef struct OverflowArea {
    size_t first;  // the base has this many items; 0 if there is no base
    size_t copied; // the items written to the area in all its versions
} OverflowArea;

// That of a list of `count` items once `added` have joined them.
static inline OverflowArea overflow_extend(OverflowArea old, size_t count, size_t added) {
    const size_t first = old.first ? old.first : count;
    const size_t copied = old.copied + count + added - first;
    return first >= LEAST_SHARED_BASE && copied < first ? (OverflowArea){first, copied}
                                                        : (OverflowArea){0};
}
