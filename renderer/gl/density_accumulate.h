// Adds a field's sprites up on the GPU.
#pragma once

#include "renderer/effects/density/field.h"
#include "renderer/gl/draw_batches.h"

// Exponents of two. The greatest weight and value are scaled to the first, and a weight that is
// below them by the second is light: it has sums of its own, scaled up by as much.
enum { SCALED_EXPONENT = 40, LIGHT_SHIFT = 120 };

// Zeroed, it is empty.
typedef struct DensitySums {
    // Every level's sums: of one draw, and of all so far. A texel is a weight and a moment, and
    // then those of the light sprites. For categories it is a weight and the moments of a colour.
    GlTexture part, whole;
    bool has_lights;
    GlBuffer counts; // where a compute shader counts points
    // A weight in `whole` is so many of the object's. A mean is so many of its units, from an
    // origin.
    double per_weight, per_value, origin;
} DensitySums;

// Leaves the sums of all levels in the first, at the top left of `whole`. False when memory runs
// out, past the driver's limits, or once cancelled.
bool accumulate_on_gpu(DensitySums *images, Batcher *batcher, const Field *field);
