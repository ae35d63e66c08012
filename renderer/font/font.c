#include "renderer/font/font.h"

// How far, in pixels, the chords may lie from a curve. The usual 0.35 shows once it is magnified.
#define FLATNESS 0.02F

// Embedded by the build. stb_truetype trusts its input, and gets no other font.
extern const unsigned char FONT_FILE[];

void font_init(Font *font) {
    stbtt_InitFont(&font->info, FONT_FILE, 0);
    font->info.gpos = 0; // the `kern` table has the same pairs, and is far quicker to search
    font->unit = stbtt_ScaleForPixelHeight(&font->info, 1);
}

bool font_next(const Font *font, LineWalk *walk) {
    if (text_starts_with(walk->rest, text_of("\r\n")))
        walk->rest = (Text){walk->rest.data + 1, walk->rest.size - 1};
    if (!walk->rest.size || *walk->rest.data == '\n')
        return false;
    uint32_t character;
    size_t used = text_decode(walk->rest, &character);
    int glyph = 0, advance;
    if (used)
        glyph = stbtt_FindGlyphIndex(&font->info, character == '\t' ? ' ' : (int)character);
    else
        used = 1;
    stbtt_GetGlyphHMetrics(&font->info, glyph, &advance, NULL);
    int kerning = stbtt_GetGlyphKernAdvance(&font->info, walk->glyph, glyph);
    walk->rest = (Text){walk->rest.data + used, walk->rest.size - used};
    walk->glyph = glyph;
    walk->x = walk->width + kerning * (double)font->unit;
    walk->width = walk->x + advance * (double)font->unit;
    return true;
}

InkBox font_ink_box(const Font *font, int glyph, float size, float shift) {
    float scale = size * font->unit;
    int left, top, right, bottom;
    stbtt_GetGlyphBitmapBoxSubpixel(&font->info, glyph, scale, scale, shift, 0, &left, &top, &right,
                                    &bottom);
    return (InkBox){left, top, right - left, bottom - top};
}

void font_cover(const Font *font, int glyph, float size, float shift, uint8_t *coverage,
                int stride) {
    float scale = size * font->unit;
    InkBox box = font_ink_box(font, glyph, size, shift);
    stbtt__bitmap bitmap = {.w = box.width, .h = box.height, .stride = stride, .pixels = coverage};
    stbtt_vertex *outline = NULL;
    int count = stbtt_GetGlyphShape(&font->info, glyph, &outline);
    if (box.width && box.height)
        stbtt_Rasterize(&bitmap, FLATNESS, outline, count, scale, scale, shift, 0, box.left,
                        box.top, true, NULL);
    stbtt_FreeShape(&font->info, outline);
}
