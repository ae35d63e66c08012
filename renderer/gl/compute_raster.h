// The compute rasteriser, for many small opaque sprites: a visibility buffer of depths and sprite
// numbers, filled by atomics and then resolved. See shaders/raster.comp.
#pragma once

#include "renderer/gl/draw_batches.h"

// Draws an opaque, alpha or additive pass into the current target, and leaves to the billboard
// shader whatever that is better at. False as draw_billboards() is.
bool raster_pass(Batcher *batcher, const Plan *plan, const Pass *pass);
