// The GPU adds a field's sprites up, and colours the sums. Only a summary is read back, for an
// automatic range, unless the drawing asks for the field itself.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/gl/density_accumulate.h"
#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct DensityPass {
    Densities state; // for densities_read()
    DensitySums sums;
    GlTexture summary; // see density_summary.frag
    GlBuffer colors;
} DensityPass;

// Runs a PASS_DENSITY. False when memory runs out, past the driver's limits, or once cancelled.
bool density_pass_run(DensityPass *density, Batcher *batcher, RenderTarget *target,
                      const Plan *plan, const Pass *pass);
void density_pass_finish(DensityPass *density);
