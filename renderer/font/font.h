// The one font, DejaVu Sans: which glyphs a text is made of, where they go, and their shapes.
// Lengths are in line heights, with y down. All of these may be called from any thread.
#pragma once

#include "base/text.h"

#include <stb_truetype.h>

// From the top of a line to its baseline.
#define FONT_ASCENT 0.8

typedef struct Font {
    stbtt_fontinfo info;
    float unit; // of the font's own coordinates
} Font;

void font_init(Font *font);

// Walks along one line. Start it as {.rest = text}.
typedef struct LineWalk {
    Text rest;
    int glyph;    // 0, the box, for what the font lacks
    double x;     // of that glyph's origin
    double width; // of the line so far
} LineWalk;

// Moves to the next glyph. False at the end of the text, and at a line feed, which stays in `rest`.
bool font_next(const Font *font, LineWalk *walk);

// The pixels that a glyph touches, counted from the one that has its origin.
typedef struct InkBox {
    int left, top, width, height;
} InkBox;

// A line is `size` pixels high, and the origin lies `shift` of a pixel to the right.
InkBox font_ink_box(const Font *font, int glyph, float size, float shift);
// Writes how much of each pixel in its ink box the glyph covers, out of 255.
void font_cover(const Font *font, int glyph, float size, float shift, uint8_t *coverage,
                int stride);
