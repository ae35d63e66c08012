#include "server/scene/end_heap.h"

static void put(EndHeap *ends, size_t place, ExpectedEnd end) {
    ends->items[place] = end;
    end.entry->place = place + 1;
}

// Puts `end` in the heap, starting from a place that is free.
static void sift(EndHeap *ends, size_t place, ExpectedEnd end) {
    const ExpectedEnd *heap = ends->items;
    for (; place && end.time < heap[(place - 1) / 2].time; place = (place - 1) / 2)
        put(ends, place, heap[(place - 1) / 2]);
    for (size_t child; (child = 2 * place + 1) < ends->count; place = child) {
        child += child + 1 < ends->count && heap[child + 1].time < heap[child].time;
        if (end.time <= heap[child].time)
            break;
        put(ends, place, heap[child]);
    }
    put(ends, place, end);
}

bool ends_reserve(EndHeap *ends) {
    return DYN_ARRAY_RESERVE(ends, ends->count + 1);
}

void ends_expect(EndHeap *ends, EndEntry *entry, double time) {
    if (time < (entry->place ? ends->items[entry->place - 1].time : INFINITY))
        sift(ends, entry->place ? entry->place - 1 : ends->count++, (ExpectedEnd){time, entry});
}

void ends_forget(EndHeap *ends, EndEntry *entry) {
    if (!entry->place)
        return;
    ExpectedEnd last = ends->items[--ends->count];
    if (last.entry != entry)
        sift(ends, entry->place - 1, last);
    entry->place = 0;
}
