// A list of texts, set in the font once so that drawing them allocates nothing. It is a
// reference-counted block that never changes. Lengths are in line heights, with y down.
#pragma once

#include "base/dynamic_array.h"
#include "base/overflow_area.h"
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
    const struct TextLayout *base; // holds the captions before `overflow.first`, or NULL
    OverflowArea overflow;
    DYN_ARRAY(TextBlock) captions;
    DYN_ARRAY(PlacedGlyph) glyphs;
    DYN_ARRAY(const GlyphBitmap *) glyph_bitmaps; // the base's come first
    uint64_t generation;                          // no two layouts share one
    float width, height;                          // the greatest of any caption
    FloatRect ink;                                // holds that of every bitmap
} TextLayout;

// The layout whose `glyphs` a caption's are among.
static inline const TextLayout *text_layout_holder(const TextLayout *text_layout, size_t code) {
    return code < text_layout->overflow.first ? text_layout->base : text_layout;
}

static inline TextBlock text_layout_caption(const TextLayout *text_layout, size_t code) {
    const TextLayout *holder = text_layout_holder(text_layout, code);
    return holder->captions.items[code - holder->overflow.first];
}

// The captions of `old`, which may be NULL, and then one for each text. NULL when memory runs out.
// It may be called from any thread.
const TextLayout *text_layout_extend(const TextLayout *old, const Text *texts, size_t count);
