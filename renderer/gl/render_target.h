// The textures that one view's passes draw into.
#pragma once

#include "renderer/frame/plan.h"
#include "renderer/gl/device.h"

// Zeroed, it is empty. The first six have the plan's size, which is supersampled.
typedef struct RenderTarget {
    GlTexture color;      // premultiplied; empty if the plan is depth-only
    GlTexture depth;      // of one layer: floats whose bits are keys
    GlTexture emission;   // the sum of one additive pass
    GlTexture keys;       // with SOLIDS_SORTED: the key of the nearest solid pixel of the pass
    GlTexture sprite_ids; // with SOLIDS_CROSSING: 1 + the ID of the solid sprite there, or 0
    GlTexture distance;   // of the nearest solid pixel in the top layer that has one, if asked for
    GlTexture reduced_color, reduced_distance; // at the frame's size, if it is supersampled
    const Layer *layer;                        // whose solid pixels `depth` holds, or NULL
} RenderTarget;

void target_release(RenderTarget *target, GlDevice *device);

// Those that return bool are false past the budget or the driver's limits.

// Makes a texture of the plan's size if it is `wanted`, and gives up one of any other size.
bool target_texture_reserve(GlDevice *device, GlTexture *image, GLenum format, const Plan *plan,
                            bool wanted);
// Clears it to the background.
bool target_begin(RenderTarget *target, GlDevice *device, const Plan *plan);
// An opaque, alpha or additive pass draws between these two.
void target_begin_pass(RenderTarget *target, const Pass *pass);
bool target_end_pass(RenderTarget *target, GlDevice *device, const Plan *plan, const Pass *pass);
// Within a pass with SOLIDS_SORTED, the sprites are drawn between these two.
void target_begin_sorted(RenderTarget *target);
bool target_end_sorted(RenderTarget *target, GlDevice *device);
// Within one with SOLIDS_CROSSING, their solid pixels are drawn between these, and the rest after.
void target_begin_solids(RenderTarget *target);
void target_end_solids(const RenderTarget *target);
// Brings it to the frame's size.
bool target_end(RenderTarget *target, GlDevice *device, const Plan *plan);
