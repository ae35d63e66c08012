// Occlusion and outlines, as renderer/effects/ssao has them for main memory.
#pragma once

#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct GpuEffects {
    GpuImage depths, strips, cells, occlusion;
} GpuEffects;

// Runs a PASS_EFFECTS. False past the budget or the driver's limits.
bool gpu_effects_apply(GpuEffects *effects, Gpu *gpu, GpuTarget *target, const Plan *plan,
                       const Pass *pass);
