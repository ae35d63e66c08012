// A glyph's coverage at a range of sizes, ready for sampling. A bitmap never changes, and all the
// texts that have its glyph share it. Both functions may be called from any thread.
#pragma once

#include "base/dynamic_array.h"
#include "base/text.h"
#include "renderer/font/glyph_lod_formula.h"

// It has a clear border, so a filter that is kept inside it fades to nothing.
typedef struct GlyphBitmapLevel {
    int32_t offset; // in `coverage`
    int32_t width, height;
    float x, y;  // the glyph's origin, in texels from the first texel's centre
    float scale; // texels to a line
} GlyphBitmapLevel;

typedef struct Font Font;

// A rectangle that holds ink.
typedef struct FloatRect {
    float left, top, right, bottom;
} FloatRect;

static inline FloatRect rect_union(FloatRect a, FloatRect b) {
    return (FloatRect){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                       MAX(a.bottom, b.bottom)};
}

typedef struct GlyphBitmap {
    uint64_t generation; // no two bitmaps share one
    size_t size;         // of `coverage`, a multiple of 4
    int glyph;
    FloatRect ink; // in line heights, from its origin
    GlyphBitmapLevel levels[GLYPH_BITMAP_LEVELS];
    uint8_t coverage[];
} GlyphBitmap;

// NULL when memory runs out.
const GlyphBitmap *glyph_bitmap_take(const Font *font, int glyph);
// Gives up what glyph_bitmap_take() returned. The last user to do so frees it.
void glyph_bitmap_return(const GlyphBitmap *glyph_bitmap);
