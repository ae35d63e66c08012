// The GPU adds a field's sprites up. The sums, whose cost follows the picture's size alone, are
// then coloured in main memory by the code that the cpu back end uses.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/gl/density_accumulate.h"
#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct DensityPass {
    Densities state; // for densities_read()
    DensitySums sums;
    GlTexture colors;
    ThreadPool *pool;
} DensityPass;

// Runs a PASS_DENSITY. False when memory runs out, past the driver's limits, or once cancelled.
bool density_pass_run(DensityPass *density, Batcher *batcher, RenderTarget *target,
                      const Plan *plan, const Pass *pass);
void density_pass_finish(DensityPass *density);
