#include "renderer/culling/row_groups.h"

#include "base/reclaim.h"
#include "renderer/model/chunk_stats.h"

enum { GATHER_TASKS = 32 };

typedef struct Grouping {
    const Span *spans;
    IndexedItem *items;
    size_t count;
    atomic_bool failed;
} Grouping;

// Adds the kept rows of a culled span, to the last group if they may share it.
static bool add_rows(IndexedItem *indexed, RowGroup group) {
    if (!indexed->groups.count)
        return DYN_ARRAY_PUSH(&indexed->groups, group);
    RowGroup *last = &indexed->groups.items[indexed->groups.count - 1];
    if (last->whole || last->count + group.count > BLOCK_ROWS || !indexed->joins)
        return DYN_ARRAY_PUSH(&indexed->groups, group);
    last->end_span = group.end_span;
    last->count += group.count;
    return true;
}

// No item may lose all its spans, nor a density any. Such a span keeps its first row.
static bool cut_groups(IndexedItem *indexed, const Span *spans) {
    const bool density = indexed->pass->kind == PASS_DENSITY;
    RowList *kept = &indexed->kept;
    for (size_t i = indexed->first_span; i < indexed->end_span; i++)
        if ((density || spans[i].first == indexed->pattern.first) &&
            !DYN_ARRAY_PUSH(kept, (uint32_t)spans[i].first))
            return false;
    if (!row_list_sort(kept))
        return false;
    uint32_t *rows = kept->items;
    size_t read = 0, written = 0;
    for (size_t i = indexed->first_span; i < indexed->end_span; i++) {
        const Span *span = &spans[i];
        if (!block_is_culled(indexed, span->first / BLOCK_ROWS)) {
            if (!DYN_ARRAY_PUSH(&indexed->groups,
                                (RowGroup){i, i + 1, span->first, span->rows, true}))
                return false;
            continue;
        }
        const size_t first = written;
        for (; read < kept->count && rows[read] < span->first + span->rows; read++) {
            rows[written] = rows[read];
            written += rows[read] >= span->first;
        }
        if (written > first &&
            !add_rows(indexed, (RowGroup){i, i + 1, first, written - first, false}))
            return false;
    }
    return true;
}

static void group_item(void *context, size_t number) {
    Grouping *grouping = context;
    IndexedItem *indexed = &grouping->items[number];
    if (!indexed->selected)
        return;
    const bool before = mem_optional(true);
    // How a density is summed depends on its object's count.
    if (cut_groups(indexed, grouping->spans))
        indexed->subset = sprites_copy_empty(
            indexed->whole, indexed->joins ? indexed->groups.count * BLOCK_ROWS : SIZE_MAX);
    if (!indexed->subset)
        grouping->failed = true;
    mem_optional(before);
}

// Those of its spans' blocks together, so that a back end treats the rows as it would have.
static ChunkStats joined_stats(const IndexedItem *indexed, const RowGroup *group, const Span *spans,
                               Column column) {
    ChunkStats stats = sprites_chunk(indexed->whole, column, spans[group->first_span].first)->stats;
    for (size_t i = group->first_span + 1; !stats.of_timers && i < group->end_span; i++) {
        const ChunkStats *own = &sprites_chunk(indexed->whole, column, spans[i].first)->stats;
        for (int part = 0; part < MOST_WIDTH; part++)
            chunk_stats_include(&stats, part, own->min[part], own->max[part]);
        stats.non_finite += own->non_finite;
        stats.translucent |= own->translucent;
        stats.solid |= own->solid;
        stats.clear |= own->clear;
    }
    stats.non_finite =
        column == COLUMN_POSITION ? 0 : MIN(stats.non_finite, (uint32_t)group->count);
    return stats;
}

static bool fill_block(const IndexedItem *indexed, size_t block, const Span *spans) {
    const RowGroup *group = &indexed->groups.items[block];
    if (!group->whole) {
        if (!subset_make_room(indexed, indexed->subset, block, group->count))
            return false;
        subset_gather(indexed, indexed->subset, block, indexed->kept.items + group->first,
                      group->count);
    }
    for (size_t i = 0; i < indexed->columns.count; i++) {
        const Column column = indexed->columns.items[i].column;
        Chunk **slot = sprites_slot(indexed->subset, column, block);
        if (group->whole)
            *slot = mem_retain(sprites_chunk(indexed->whole, column, group->first));
        else if (*slot)
            (*slot)->stats = joined_stats(indexed, group, spans, column);
    }
    return true;
}

static void fill_blocks(void *context, size_t task) {
    Grouping *grouping = context;
    const bool before = mem_optional(true);
    for (const IndexedItem *item = grouping->items; item < grouping->items + grouping->count;
         item++) {
        const size_t count = item->groups.count;
        for (size_t i = count * task / GATHER_TASKS; i < count * (task + 1) / GATHER_TASKS; i++)
            if (!fill_block(item, i, grouping->spans))
                grouping->failed = true;
    }
    mem_optional(before);
}

static size_t rows_left(const Plan *plan, const IndexedItem *items, size_t count) {
    size_t rows = plan->rows;
    for (const IndexedItem *item = items; item < items + count; item++) {
        rows -= item->selected ? item->rows : 0;
        for (size_t i = 0; i < item->groups.count; i++)
            rows += item->groups.items[i].whole ? 0 : item->groups.items[i].count;
    }
    return rows;
}

// The new spans may lie over the old ones, as none comes after the first that it stands for.
static void write_spans(const IndexedItem *indexed, const Span *old, Span *spans) {
    for (size_t i = 0; i < indexed->groups.count; i++) {
        const RowGroup *group = &indexed->groups.items[i];
        Span span = old[group->first_span];
        for (size_t j = group->first_span + 1; j < group->end_span; j++) {
            span.planes |= old[j].planes;
            span.solid |= old[j].solid;
        }
        span.first = i * BLOCK_ROWS;
        span.rows = (uint32_t)group->count;
        spans[i] = span;
    }
    indexed->item->now.sprites = indexed->subset;
}

static void replace_spans(Plan *plan, const IndexedItem *item, const IndexedItem *end) {
    Span *spans = plan->spans.items;
    size_t written = 0;
    for (Pass *pass = plan->passes.items; pass < plan->passes.items + plan->passes.count; pass++) {
        size_t read = pass->first_span;
        pass->first_span = written;
        while (read < pass->end_span) {
            while (item < end && (!item->selected || item->first_span < read))
                item++;
            if (item < end && item->first_span == read) {
                write_spans(item, spans, spans + written);
                written += item->groups.count;
                read = item->end_span;
            } else {
                spans[written++] = spans[read++];
            }
        }
        pass->end_span = written;
    }
    plan->spans.count = written;
}

bool replace_with_groups(Plan *plan, IndexedItem *items, size_t count, ThreadPool *pool) {
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= items[i].selected;
    if (!any)
        return false;
    Grouping grouping = {.spans = plan->spans.items, .items = items, .count = count};
    thread_pool_run(pool, count, group_item, &grouping);
    const size_t rows = rows_left(plan, items, count), most = plan->drawing.most_rows;
    if (grouping.failed || (most && rows > most))
        return false;
    thread_pool_run(pool, GATHER_TASKS, fill_blocks, &grouping);
    if (grouping.failed)
        return false;
    replace_spans(plan, items, items + count);
    plan->rows = rows;
    return true;
}
