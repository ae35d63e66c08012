// Frustum and occlusion culling of single rows, for the objects of a plan that have a row index.
// The rows that can show are gathered, in their order, into a temporary object that takes the whole
// one's place in the plan. So a back end knows nothing of it, and draws the same pixels.
#pragma once

#include "base/thread_pool.h"
#include "renderer/frame/plan.h"

// For one view. Zeroed, it is empty.
typedef struct RowCuller {
    ThreadPool *pool; // borrowed, or NULL
    bool tolerant;    // the plan is for a GPU, which may round otherwise
    DYN_ARRAY(struct IndexedItem) items;
    int setbacks,
        skips; // occlusion culling has not paid so often, and so is left out of some frames
} RowCuller;

// It must be empty. `only` is as for plan_build(). The plan stays as it is where culling would not
// pay, where it would leave more than its drawing's `most_rows`, and when memory runs out.
void cull_rows(RowCuller *culler, Plan *plan, const int *only);
// Makes a row of one of the plan's items that of the whole object, which it returns.
const Sprites *culled_source(const RowCuller *culler, const Item *item, size_t *row);
// Releases the gathered rows, after which the plan cannot be drawn. It can then cull another.
void row_culler_finish(RowCuller *culler);
