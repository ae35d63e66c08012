// A binary heap of the objects that have an animation still to end, the earliest first.
#pragma once

#include "base/dynamic_array.h"

#include <math.h>

// It lies in the object's node. Zeroed, it is in no heap.
typedef struct EndEntry {
    size_t place; // 1 more than its index
} EndEntry;

// None of the object's animations ends before this time.
typedef struct ExpectedEnd {
    double time;
    EndEntry *entry;
} ExpectedEnd;

typedef DYN_ARRAY(ExpectedEnd) EndHeap;

// Makes room for one more. False when memory runs out.
bool ends_reserve(EndHeap *ends);
// Makes the entry's time no later than this. Unless it is in the heap, there must be room.
void ends_expect(EndHeap *ends, EndEntry *entry, double time);
void ends_forget(EndHeap *ends, EndEntry *entry);

static inline double ends_first(const EndHeap *ends) {
    return ends->count ? ends->items[0].time : INFINITY;
}
