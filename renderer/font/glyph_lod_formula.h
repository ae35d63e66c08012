// The sizes at which a bitmap holds its glyph, and which of them a picture uses.
#pragma once

// Level 0 has GLYPH_BITMAP_FINEST texels to a line, and every second level has half as many. A
// texel is the coverage of a square that is GLYPH_BITMAP_RAMP texels wide, so an edge is a straight
// ramp of that width. Steepening level 0's ramp gives a sharp outline at any greater size.
#define GLYPH_BITMAP_LEVELS 13
#define GLYPH_BITMAP_FINEST 256.0F
#define GLYPH_BITMAP_RAMP 2.0F
// The coarsest level with at least so many texels to a pixel is used. Its squares are then about
// the pixels' own, so a thin stroke keeps its weight wherever it falls.
#define GLYPH_BITMAP_LEAST_TEXELS 1.8F
