// A glyph's coverage at a range of sizes, ready for sampling. A stencil never changes, and all the
// texts that have its glyph share it. Both functions may be called from any thread.
#pragma once

#include "renderer/font/font.h"

// Level 0 has STENCIL_FINEST texels to a line, and every second level has half as many. Level 0 is
// also blurred, so that an edge is a straight ramp two texels wide: steepening that ramp gives a
// sharp outline at any greater size.
enum { STENCIL_LEVELS = 13, STENCIL_FINEST = 256 };

// It has a clear border, so a filter that is kept inside it fades to nothing.
typedef struct StencilLevel {
    int32_t offset; // in `cover`
    int32_t width, height;
    float x, y;  // the glyph's origin, in texels from the first texel's centre
    float scale; // texels to a line
} StencilLevel;

typedef struct Stencil {
    uint64_t generation; // no two stencils share one
    size_t size;         // of `cover`, a multiple of 4
    int glyph;
    StencilLevel levels[STENCIL_LEVELS];
    uint8_t cover[];
} Stencil;

// NULL when memory runs out.
const Stencil *stencil_take(const Font *font, int glyph);
// Gives up what stencil_take() returned. The last user to do so frees it.
void stencil_return(const Stencil *stencil);
