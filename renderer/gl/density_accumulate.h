// Adds a field's sprites up on the GPU, and reads the sums back.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/gl/draw_batches.h"

// Zeroed, it is empty.
typedef struct GpuSums {
    GpuImage part, whole; // every level's sums: of one draw, and of all so far
    GpuBuffer counts;     // in their place, where a compute shader counts points
} GpuSums;

// As field_add_up(). Also false past the driver's limits.
bool gpu_add_up(GpuSums *images, Draws *draws, Field *field, const Plan *plan, const Pass *pass);
