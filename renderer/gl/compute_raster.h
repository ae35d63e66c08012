// The compute rasteriser, for crowds of small opaque sprites. See shaders/raster.comp.
#pragma once

#include "renderer/gl/draw_batches.h"

// Draws an opaque, alpha or additive pass into the current target, and leaves to the billboard
// shader whatever that is better at. False as draw_billboards() is.
bool raster_pass(Batcher *batcher, const Plan *plan, const Pass *pass);
