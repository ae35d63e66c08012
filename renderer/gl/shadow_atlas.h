// A frame's shadow maps in one texture, so that they take one of a shader's few samplers.
#pragma once

#include "renderer/gl/render_target.h"

// From the targets of the plan's inputs, which have been drawn. False past the budget or the
// driver's limits.
bool shadow_atlas_fill(GlTexture *atlas, GlDevice *device, const RenderTarget *targets,
                       const Plan *plan);
// Gives the current program what shadow_lookup.glsl reads.
void shadow_atlas_use(const GlTexture *atlas, GlDevice *device, const Plan *plan);
