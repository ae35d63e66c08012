// Makes a frame's plan.
#pragma once

#include "renderer/frame/plan.h"

// Replaces what `plan` held; a zeroed one is empty. `only` is a pixel to cull to, or NULL for the
// whole frame. False when memory runs out.
bool plan_build(Plan *plan, const Drawing *drawing, const int *only);
void plan_finish(Plan *plan);
