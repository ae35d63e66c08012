// A glyph's coverage at a range of sizes, ready for sampling. A stencil never changes, and all the
// texts that have its glyph share it. Both functions may be called from any thread.
#pragma once

#include "base/text.h"
#include "base/vector.h"
#include "renderer/font/stencil_formula.h"

// It has a clear border, so a filter that is kept inside it fades to nothing.
typedef struct StencilLevel {
    int32_t offset; // in `cover`
    int32_t width, height;
    float x, y;  // the glyph's origin, in texels from the first texel's centre
    float scale; // texels to a line
} StencilLevel;

typedef struct Font Font;

// A rectangle that holds ink.
typedef struct Ink {
    float left, top, right, bottom;
} Ink;

static inline Ink ink_join(Ink a, Ink b) {
    return (Ink){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                 MAX(a.bottom, b.bottom)};
}

typedef struct Stencil {
    uint64_t generation; // no two stencils share one
    size_t size;         // of `cover`, a multiple of 4
    int glyph;
    Ink ink; // in line heights, from its origin
    StencilLevel levels[STENCIL_LEVELS];
    uint8_t cover[];
} Stencil;

// NULL when memory runs out.
const Stencil *stencil_take(const Font *font, int glyph);
// Gives up what stencil_take() returned. The last user to do so frees it.
void stencil_return(const Stencil *stencil);
