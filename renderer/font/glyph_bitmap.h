// A glyph's coverage at a range of sizes, ready for sampling. A stencil never changes, and all the
// texts that have its glyph share it. Both functions may be called from any thread.
#pragma once

#include "base/dynamic_array.h"
#include "base/text.h"
#include "renderer/font/glyph_lod_formula.h"

// It has a clear border, so a filter that is kept inside it fades to nothing.
typedef struct GlyphBitmapLevel {
    int32_t offset; // in `cover`
    int32_t width, height;
    float x, y;  // the glyph's origin, in texels from the first texel's centre
    float scale; // texels to a line
} GlyphBitmapLevel;

typedef struct Font Font;

// A rectangle that holds ink.
typedef struct Ink {
    float left, top, right, bottom;
} Ink;

static inline Ink ink_join(Ink a, Ink b) {
    return (Ink){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                 MAX(a.bottom, b.bottom)};
}

typedef struct GlyphBitmap {
    uint64_t generation; // no two stencils share one
    size_t size;         // of `cover`, a multiple of 4
    int glyph;
    Ink ink; // in line heights, from its origin
    GlyphBitmapLevel levels[GLYPH_BITMAP_LEVELS];
    uint8_t cover[];
} GlyphBitmap;

// NULL when memory runs out.
const GlyphBitmap *glyph_bitmap_take(const Font *font, int glyph);
// Gives up what glyph_bitmap_take() returned. The last user to do so frees it.
void glyph_bitmap_return(const GlyphBitmap *glyph_bitmap);
