// A list of texts, set in the font once so that drawing them allocates nothing. It is a
// reference-counted block that never changes. Lengths are in line heights, with y down.
#pragma once

#include "base/dynamic_array.h"
#include "renderer/font/glyph_bitmap.h"

// A glyph that has ink. A caption's glyphs are in order of y, then of x.
typedef struct PlacedGlyph {
    float x, y;            // its origin, from its caption's top left
    float slack;           // how much shorter its line is than the longest, for aligning them
    uint32_t glyph_bitmap; // in `glyph_bitmaps`
} PlacedGlyph;

// One text. Its rectangle holds its lines, and any ink that overhangs them.
typedef struct TextBlock {
    uint32_t first, count; // in `glyphs`
    float width, height;
} TextBlock;

typedef struct TextLayout {
    DYN_ARRAY(TextBlock) captions;
    DYN_ARRAY(PlacedGlyph) glyphs;
    DYN_ARRAY(const GlyphBitmap *) glyph_bitmaps;
    uint64_t generation; // no two layouts share one
    float width, height; // the greatest of any caption
    FloatRect ink;       // holds that of every bitmap
} TextLayout;

// The captions of `old`, which may be NULL, and then one for each text. NULL when memory runs out.
// It may be called from any thread.
const TextLayout *text_layout_extend(const TextLayout *old, const Text *texts, size_t count);

static inline const TextLayout *text_layout_create(const Text *texts, size_t count) {
    return text_layout_extend(NULL, texts, count);
}
