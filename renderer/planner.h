// Makes the plan of one view.
#pragma once

#include "renderer/frame/plan.h"

// Replaces the passes of `plan`, and keeps its `target`, `inputs` and `depth_only`. A zeroed one is
// empty, and is for a frame's only view. `only` is a pixel to cull to, or NULL for the whole
// picture. False when memory runs out.
bool plan_build(Plan *plan, const Drawing *drawing, const int *only);
void plan_finish(Plan *plan);
