// Coverage-preserving mipmaps for the alpha test. Averaged alpha would make a sparse cut-out vanish
// with distance, and a dense one close up, so these have as many solid texels as the frame's
// coverage asks for.
#pragma once

#include "renderer/model/mip_level.h"

enum { CUTOUT_ALPHA = 128 }; // the least that passes the test

// Fills all but the first of `count` levels, from the first. False when memory runs out.
bool cutout_reduce(uint32_t *frame, const MipLevel *levels, int count);
