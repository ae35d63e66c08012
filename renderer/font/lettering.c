#include "renderer/font/lettering.h"

#include "renderer/font/font.h"

#include <stdatomic.h>

#define BEARING 0.04F // the least room beside the ink, which a filter spreads into

typedef struct Setter {
    Font font;
    Lettering *lettering;
    uint16_t *places; // for each glyph: 1 more than its place in `stencils`, or 0
} Setter;

static void lettering_finish(void *block) {
    Lettering *lettering = block;
    for (size_t i = 0; i < lettering->stencils.count; i++)
        stencil_return(lettering->stencils.items[i]);
    VECTOR_FINISH(&lettering->stencils);
    VECTOR_FINISH(&lettering->letters);
    VECTOR_FINISH(&lettering->captions);
}

static bool add_stencil(Setter *setter, int glyph) {
    Lettering *lettering = setter->lettering;
    if (!VECTOR_RESERVE(&lettering->stencils, lettering->stencils.count + 1))
        return false;
    const Stencil *stencil = stencil_take(&setter->font, glyph);
    if (!stencil)
        return false;
    lettering->stencils.items[lettering->stencils.count++] = stencil;
    lettering->ink = ink_join(lettering->ink, stencil->ink);
    setter->places[glyph] = (uint16_t)lettering->stencils.count;
    return true;
}

// Grows `box` to hold the line. Each `slack` is left short by the right edge of the whole caption.
static bool add_line(Setter *setter, LineWalk *walk, float top, Ink *box) {
    Lettering *lettering = setter->lettering;
    size_t first = lettering->letters.count;
    Ink line = {.top = top, .bottom = top + 1};
    while (font_next(&setter->font, walk)) {
        const uint16_t *place = &setter->places[walk->glyph];
        if (!*place && stbtt_IsGlyphEmpty(&setter->font.info, walk->glyph))
            continue;
        if (!*place && !add_stencil(setter, walk->glyph))
            return false;
        Letter letter = {
            .x = (float)walk->x, .y = top + (float)FONT_ASCENT, .stencil = *place - 1U};
        if (!VECTOR_PUSH(&lettering->letters, letter))
            return false;
        Ink ink = lettering->stencils.items[letter.stencil]->ink;
        line = ink_join(line, (Ink){letter.x + ink.left - BEARING, letter.y + ink.top,
                                    letter.x + ink.right + BEARING, letter.y + ink.bottom});
    }
    line.right = MAX(line.right, (float)walk->width);
    for (size_t i = first; i < lettering->letters.count; i++)
        lettering->letters.items[i].slack = -line.right;
    *box = ink_join(*box, line);
    return true;
}

static bool add_caption(Setter *setter, Text text) {
    Lettering *lettering = setter->lettering;
    size_t first = lettering->letters.count;
    Ink box = {0};
    for (size_t line = 0;; line++) {
        LineWalk walk = {.rest = text};
        if (!add_line(setter, &walk, (float)line, &box))
            return false;
        if (!walk.rest.size)
            break;
        text = (Text){walk.rest.data + 1, walk.rest.size - 1};
    }
    for (size_t i = first; i < lettering->letters.count; i++) {
        Letter *letter = &lettering->letters.items[i];
        letter->x -= box.left;
        letter->y -= box.top;
        letter->slack += box.right;
    }
    Caption caption = {.first = (uint32_t)first,
                       .count = (uint32_t)(lettering->letters.count - first),
                       .width = box.right - box.left,
                       .height = box.bottom - box.top};
    lettering->width = MAX(lettering->width, caption.width);
    lettering->height = MAX(lettering->height, caption.height);
    return lettering->letters.count <= UINT32_MAX && VECTOR_PUSH(&lettering->captions, caption);
}

static bool add_old(Setter *setter, const Lettering *old) {
    Lettering *lettering = setter->lettering;
    for (size_t i = 0; i < old->stencils.count; i++)
        if (!add_stencil(setter, old->stencils.items[i]->glyph))
            return false;
    if (!VECTOR_RESERVE(&lettering->captions, old->captions.count + 1) ||
        !VECTOR_RESERVE(&lettering->letters, old->letters.count + 1))
        return false;
    for (size_t i = 0; i < old->captions.count; i++)
        lettering->captions.items[i] = old->captions.items[i];
    for (size_t i = 0; i < old->letters.count; i++)
        lettering->letters.items[i] = old->letters.items[i];
    lettering->captions.count = old->captions.count;
    lettering->letters.count = old->letters.count;
    lettering->width = old->width;
    lettering->height = old->height;
    return true;
}

const Lettering *lettering_extend(const Lettering *old, const Text *texts, size_t count) {
    Setter setter = {.lettering = mem_object(sizeof(Lettering), lettering_finish)};
    font_init(&setter.font);
    setter.places = mem_zalloc((size_t)setter.font.info.numGlyphs * sizeof *setter.places);
    bool done = setter.lettering && setter.places && (!old || add_old(&setter, old));
    for (size_t i = 0; done && i < count; i++)
        done = add_caption(&setter, texts[i]);
    mem_release(setter.places);
    if (!done) {
        mem_release(setter.lettering);
        return NULL;
    }
    static atomic_uint_fast64_t generations;
    setter.lettering->generation = ++generations;
    return setter.lettering;
}
