// Lights the pixels that an opaque pass has left in a tile with LIGHT_DEFERRED. So each pixel reads
// the shadow maps once, however many primitives covered it.
#pragma once

#include "renderer/primitives/tile.h"

// `maps` are the plan's inputs, drawn.
void KERNEL(light_tile)(Tile *tile, const Plan *plan, const Pass *pass, const Image *maps);
