#include "renderer/model/row_index.h"

#include <string.h>

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS }; // so few places stay in the nearest cache

typedef struct RowRun {
    size_t row, count;
} RowRun;

typedef struct Collector {
    const RowIndex *index;
    NodeTest *test;
    const void *context;
    size_t total, most;
    DYN_ARRAY(RowRun) found; // places in the index's rows
} Collector;

static bool collect(Collector *collector, const IndexNode *node, size_t first) {
    const Overlap overlap = collector->test(collector->context, node);
    if (overlap == OVERLAP_NONE)
        return true;
    if (overlap == OVERLAP_PART && node->second)
        return collect(collector, node + 1, first) &&
               collect(collector, collector->index->nodes + node->second, node[1].end);
    collector->total += node->end - first;
    return collector->total <= collector->most &&
           DYN_ARRAY_PUSH(&collector->found, (RowRun){first, node->end - first});
}

bool row_index_collect(const RowIndex *index, NodeTest *test, const void *context, size_t most,
                       RowList *list) {
    Collector collector = {.index = index, .test = test, .context = context, .most = most};
    const bool ok = collect(&collector, index->nodes, 0) &&
                    DYN_ARRAY_RESERVE(list, list->count + collector.total + 1);
    for (size_t i = 0; ok && i < collector.found.count; i++) {
        const RowRun run = collector.found.items[i];
        memcpy(list->items + list->count, index->rows + run.row, run.count * sizeof *list->items);
        list->count += run.count;
    }
    DYN_ARRAY_FINISH(&collector.found);
    return ok;
}

static void sort_by_digit(const uint32_t *restrict from, uint32_t *restrict to, size_t count,
                          int shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t i = 0; i < DIGITS; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

// A radix sort, from the lowest digit.
bool row_list_sort(RowList *list) {
    const size_t count = list->count;
    uint32_t *spare = mem_alloc(count * sizeof *spare), *sorted = list->items, all = 0;
    if (!spare)
        return false;
    for (size_t i = 0; i < count; i++)
        all |= sorted[i];
    for (int shift = 0; (uint64_t)all >> shift; shift += DIGIT_BITS) {
        uint32_t *to = sorted == spare ? list->items : spare;
        sort_by_digit(sorted, to, count, shift);
        sorted = to;
    }
    size_t kept = 0;
    for (size_t i = 0, last = SIZE_MAX; i < count; i++) {
        const uint32_t row = list->items[kept] = sorted[i];
        kept += row != last;
        last = row;
    }
    list->count = kept;
    mem_release(spare);
    return true;
}
