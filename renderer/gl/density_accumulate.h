// Adds a field's sprites up on the GPU, and reads the sums back.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/gl/draw_batches.h"

// Zeroed, it is empty.
typedef struct DensitySums {
    GlTexture part, whole; // every level's sums: of one draw, and of all so far
    GlBuffer counts;       // in their place, where a compute shader counts points
} DensitySums;

// As field_add_up(). Also false past the driver's limits.
bool accumulate_on_gpu(DensitySums *images, Batcher *batcher, Field *field, const Plan *plan,
                       const Pass *pass);
