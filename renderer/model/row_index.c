#include "renderer/model/row_index.h"

#include <string.h>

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

// A counting sort by the digit at `shift`. `starts` has room for each digit and one more.
static void sort_by_digit(const uint32_t *restrict from, uint32_t *restrict to, size_t count,
                          int shift, uint32_t digits, uint32_t *restrict starts) {
    memset(starts, 0, (digits + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift & (digits - 1)) + 1]++;
    for (size_t i = 0; i < digits; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & (digits - 1)]++] = from[i];
}

bool row_list_sort(RowList *list) {
    uint32_t *rows = list->items, all = 1;
    const size_t count = list->count;
    for (size_t i = 0; i < count; i++)
        all |= rows[i];
    const int bits = (33 - __builtin_clz(all)) / 2;
    uint32_t *spare =
        count <= UINT32_MAX ? mem_alloc((count + (1U << bits) + 1) * sizeof *spare) : NULL;
    if (!spare)
        return false;
    sort_by_digit(rows, spare, count, 0, 1U << bits, spare + count);
    sort_by_digit(spare, rows, count, bits, 1U << bits, spare + count);
    mem_release(spare);
    size_t kept = 0;
    for (size_t i = 0, last = SIZE_MAX; i < count; i++) {
        const uint32_t row = rows[kept] = rows[i];
        kept += row != last;
        last = row;
    }
    list->count = kept;
    return true;
}
