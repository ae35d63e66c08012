// The passes that take more than the billboard shader. Zeroed, their state is empty. Each is
// false when memory runs out, past the budget or the driver's limits, or once cancelled.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/gl/density_accumulate.h"

typedef struct LiquidTextures {
    RenderTarget balls;   // only its colour and depth
    GlTexture samples[2]; // each step reads one and writes the other
} LiquidTextures;

typedef struct SsaoTextures {
    GlTexture depths, strips, cells, found, occlusion;
} SsaoTextures;

typedef struct DensityPass {
    Densities state; // for densities_read()
    DensitySums sums;
    GlTexture summary; // see density_summary.frag
    GlBuffer colors;
} DensityPass;

// Draws an opaque or additive pass into the current target with the compute rasteriser, and leaves
// to the billboard shader whatever that is better at.
bool raster_pass(Batcher *batcher, const Plan *plan, const Pass *pass);
// These do as renderer/effects does in main memory.
bool liquid_pass_run(LiquidTextures *textures, Batcher *batcher, RenderTarget *target,
                     const Plan *plan, const Pass *pass);
bool ssao_pass_run(SsaoTextures *textures, GlDevice *device, RenderTarget *target, const Plan *plan,
                   const Pass *pass);
bool density_pass_run(DensityPass *density, Batcher *batcher, RenderTarget *target,
                      const Plan *plan, const Pass *pass);
