// The levels of a frame of numbers. A texel is a double, in two words, and offsets count words.
#pragma once

#include "renderer/model/mip_level.h"

static inline double *value_row(const uint32_t *frame, const MipLevel *level, int y) {
    return (double *)(frame + level->offset) + (size_t)y * (size_t)(level->width + 1);
}

// Pads the first level, and makes the others from it.
void value_levels_make(uint32_t *frame, const MipLevel *levels, int count);
