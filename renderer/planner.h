// Makes the plan of one view.
#pragma once

#include "base/thread_pool.h"
#include "renderer/frame/plan.h"

// Replaces the passes of `plan`, and keeps its `target`, `inputs` and `depth_only`, and a shadow
// map's `world`. A zeroed one is empty, and is for a frame's only view. `only` is a pixel to cull
// to, or NULL for the whole picture. False when memory runs out.
// Many objects are shared among the threads of `pool`, which may be NULL.
bool plan_build_with(ThreadPool *pool, Plan *plan, const Drawing *drawing, const int *only);

static inline bool plan_build(Plan *plan, const Drawing *drawing, const int *only) {
    return plan_build_with(NULL, plan, drawing, only);
}

void plan_finish(Plan *plan);
