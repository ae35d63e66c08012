// Replaces the spans of culled items with spans of the rows that they keep.
#pragma once

#include "base/thread_pool.h"
#include "renderer/culling/indexed_item.h"

// For the items that are `selected`, which are in the plan's order. False, with the plan as it was,
// if there are none, if more than its drawing's `most_rows` would be left, or memory runs out.
bool replace_with_groups(Plan *plan, IndexedItem *items, size_t count, ThreadPool *pool);
