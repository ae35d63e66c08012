// The compute rasteriser, for crowds of small opaque sprites. See shaders/raster.comp.
#pragma once

#include "renderer/gl/draw_batches.h"

// Draws an opaque, alpha or additive pass into the current target, and leaves to the billboard
// shader whatever that is better at. False as draws_billboards() is.
bool raster_pass(Draws *draws, const Plan *plan, const Pass *pass);
