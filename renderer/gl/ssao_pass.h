// SSAO (screen-space ambient occlusion) and outlines, as renderer/effects/ssao has them for main
// memory.
#pragma once

#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct SsaoTextures {
    GlTexture depths, strips, cells, found, occlusion;
} SsaoTextures;

// Runs a PASS_SSAO. False past the budget or the driver's limits.
bool ssao_pass_run(SsaoTextures *textures, GlDevice *device, RenderTarget *target, const Plan *plan,
                   const Pass *pass);
