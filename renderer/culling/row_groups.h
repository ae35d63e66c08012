// Replaces the spans of culled items with spans of the rows that they keep.
#pragma once

#include "base/thread_pool.h"
#include "renderer/culling/indexed_item.h"

// For the items that are `selected`, which are in the plan's order. False, with the plan as it was,
// if more than its drawing's `most_rows` would be left, or memory runs out.
bool replace_with_groups(Plan *plan, IndexedItem *items, size_t count, ThreadPool *pool);

// As thread_pool_run(), but `pool` may be NULL.
static inline void run_tasks(ThreadPool *pool, size_t count, ThreadPoolTask task, void *context) {
    if (pool)
        thread_pool_run(pool, count, task, context);
    for (size_t i = 0; !pool && i < count; i++)
        task(context, i);
}
