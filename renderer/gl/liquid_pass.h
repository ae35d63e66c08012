// A liquid's surface, as renderer/effects/liquid has it for main memory.
#pragma once

#include "renderer/gl/draw_batches.h"
#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct LiquidTextures {
    RenderTarget balls;   // only its colour and depth
    GlTexture samples[2]; // each step reads one and writes the other
} LiquidTextures;

// Runs a PASS_LIQUID. False past the budget or the driver's limits, or once cancelled.
bool liquid_pass_run(LiquidTextures *textures, Batcher *batcher, RenderTarget *target,
                     const Plan *plan, const Pass *pass);
