#include "renderer/font/text_layout.h"

#include "renderer/font/font.h"

#include <stdatomic.h>
#include <string.h>

#define BEARING 0.04F // the least room beside the ink, which a filter spreads into

typedef struct Setter {
    Font font;
    TextLayout *text_layout;
    uint16_t *places; // for each glyph: 1 more than its place in `glyph_bitmaps`, or 0
} Setter;

static void text_layout_finish(void *block) {
    TextLayout *text_layout = block;
    for (size_t i = 0; i < text_layout->glyph_bitmaps.count; i++)
        glyph_bitmap_return(text_layout->glyph_bitmaps.items[i]);
    DYN_ARRAY_FINISH(&text_layout->glyph_bitmaps);
    DYN_ARRAY_FINISH(&text_layout->glyphs);
    DYN_ARRAY_FINISH(&text_layout->captions);
    mem_release(text_layout->base);
}

static bool add_glyph_bitmap(Setter *setter, int glyph) {
    TextLayout *text_layout = setter->text_layout;
    if (!DYN_ARRAY_RESERVE(&text_layout->glyph_bitmaps, text_layout->glyph_bitmaps.count + 1))
        return false;
    const GlyphBitmap *glyph_bitmap = glyph_bitmap_take(&setter->font, glyph);
    if (!glyph_bitmap)
        return false;
    text_layout->glyph_bitmaps.items[text_layout->glyph_bitmaps.count++] = glyph_bitmap;
    text_layout->ink = rect_union(text_layout->ink, glyph_bitmap->ink);
    setter->places[glyph] = (uint16_t)text_layout->glyph_bitmaps.count;
    return true;
}

// Grows `box` to hold the line. Each `slack` is left short by the right edge of the whole caption.
static bool add_line(Setter *setter, LineWalk *walk, float top, FloatRect *box) {
    TextLayout *text_layout = setter->text_layout;
    size_t first = text_layout->glyphs.count;
    FloatRect line = {.top = top, .bottom = top + 1};
    while (font_next(&setter->font, walk)) {
        const uint16_t *place = &setter->places[walk->glyph];
        if (!*place && stbtt_IsGlyphEmpty(&setter->font.info, walk->glyph))
            continue;
        if (!*place && !add_glyph_bitmap(setter, walk->glyph))
            return false;
        PlacedGlyph placed = {
            .x = (float)walk->x, .y = top + (float)FONT_ASCENT, .glyph_bitmap = *place - 1U};
        if (!DYN_ARRAY_PUSH(&text_layout->glyphs, placed))
            return false;
        FloatRect ink = text_layout->glyph_bitmaps.items[placed.glyph_bitmap]->ink;
        line = rect_union(line, (FloatRect){placed.x + ink.left - BEARING, placed.y + ink.top,
                                            placed.x + ink.right + BEARING, placed.y + ink.bottom});
    }
    line.right = MAX(line.right, (float)walk->width);
    for (size_t i = first; i < text_layout->glyphs.count; i++)
        text_layout->glyphs.items[i].slack = -line.right;
    *box = rect_union(*box, line);
    return true;
}

static bool add_caption(Setter *setter, Text text) {
    TextLayout *text_layout = setter->text_layout;
    size_t first = text_layout->glyphs.count;
    FloatRect box = {0};
    for (size_t line = 0;; line++) {
        LineWalk walk = {.rest = text};
        if (!add_line(setter, &walk, (float)line, &box))
            return false;
        if (!walk.rest.size)
            break;
        text = (Text){walk.rest.data + 1, walk.rest.size - 1};
    }
    for (size_t i = first; i < text_layout->glyphs.count; i++) {
        PlacedGlyph *placed = &text_layout->glyphs.items[i];
        placed->x -= box.left;
        placed->y -= box.top;
        placed->slack += box.right;
    }
    TextBlock caption = {.first = (uint32_t)first,
                         .count = (uint32_t)(text_layout->glyphs.count - first),
                         .width = box.right - box.left,
                         .height = box.bottom - box.top};
    text_layout->width = MAX(text_layout->width, caption.width);
    text_layout->height = MAX(text_layout->height, caption.height);
    return text_layout->glyphs.count <= UINT32_MAX &&
           DYN_ARRAY_PUSH(&text_layout->captions, caption);
}

// Adds the captions that `from` itself holds.
static bool copy_captions(TextLayout *to, const TextLayout *from) {
    if (!DYN_ARRAY_RESERVE(&to->captions, to->captions.count + from->captions.count + 1) ||
        !DYN_ARRAY_RESERVE(&to->glyphs, to->glyphs.count + from->glyphs.count + 1))
        return false;
    for (size_t i = 0; i < from->captions.count; i++) {
        TextBlock caption = from->captions.items[i];
        caption.first += (uint32_t)to->glyphs.count;
        to->captions.items[to->captions.count++] = caption;
    }
    if (from->glyphs.count)
        memcpy(to->glyphs.items + to->glyphs.count, from->glyphs.items,
               from->glyphs.count * sizeof(PlacedGlyph));
    to->glyphs.count += from->glyphs.count;
    return true;
}

static bool add_old(Setter *setter, const TextLayout *old, size_t added) {
    TextLayout *text_layout = setter->text_layout;
    for (size_t i = 0; i < old->glyph_bitmaps.count; i++)
        if (!add_glyph_bitmap(setter, old->glyph_bitmaps.items[i]->glyph))
            return false;
    text_layout->width = old->width;
    text_layout->height = old->height;
    text_layout->overflow =
        overflow_extend(old->overflow, old->overflow.first + old->captions.count, added);
    const TextLayout *base = old->base ? old->base : old;
    if (text_layout->overflow.first)
        text_layout->base = mem_retain(base);
    return (text_layout->base || copy_captions(text_layout, base)) &&
           (!old->base || copy_captions(text_layout, old));
}

const TextLayout *text_layout_extend(const TextLayout *old, const Text *texts, size_t count) {
    Setter setter = {.text_layout = mem_object(sizeof(TextLayout), text_layout_finish)};
    font_init(&setter.font);
    setter.places = mem_zalloc((size_t)setter.font.info.numGlyphs * sizeof *setter.places);
    bool done = setter.text_layout && setter.places && (!old || add_old(&setter, old, count));
    for (size_t i = 0; done && i < count; i++)
        done = add_caption(&setter, texts[i]);
    mem_release(setter.places);
    if (!done) {
        mem_release(setter.text_layout);
        return NULL;
    }
    static atomic_uint_fast64_t generations;
    setter.text_layout->generation = ++generations;
    return setter.text_layout;
}
