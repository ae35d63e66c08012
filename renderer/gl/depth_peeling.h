// The layers of a layer's peeled fragments, as textures. See primitives/peel_formula.h.
#pragma once

#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct DepthPeeling {
    GlTexture ends[PEEL_COUNT];   // floats whose bits are keys
    GlTexture colors[PEEL_COUNT]; // premultiplied
    const Layer *layer;           // that they are of
    PeelStage stage;
    int count; // that a shader may read
} DepthPeeling;

// Before a frame. False past the budget or the driver's limits.
bool peeling_reserve(DepthPeeling *peeling, GlDevice *device, const Plan *plan);
// Draws go to one of the layers from now on, at PEEL_FIND or PEEL_FILL.
void peeling_begin_layer(DepthPeeling *peeling, RenderTarget *target, const Pass *pass,
                         PeelStage stage, int index);
// Gives the current program the stage, and those of the layers that the pass is seen through.
void peeling_bind(const DepthPeeling *peeling, GlDevice *device, const Layer *layer);
// Blends all the layers over the target, which has begun the pass.
bool peeling_composite(const DepthPeeling *peeling, GlDevice *device);
