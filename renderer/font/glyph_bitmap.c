#include "renderer/font/glyph_bitmap.h"

#include "base/platform/thread.h"
#include "renderer/font/font.h"

#include <math.h>

// The texels before the ink, which blurring spreads into one of, and those after it.
enum { BEFORE = 2, AFTER = 1 };

// Both of these are under the global lock.
static struct {
    const GlyphBitmap *glyph_bitmap;
    size_t users;
} in_use[UINT16_MAX + 1];
static uint64_t generations;

// Makes each texel the mean of itself and of those right of and below it.
static void blur(GlyphBitmapLevel *level, uint8_t *coverage) {
    for (int y = 0; y + 1 < level->height; y++) {
        uint8_t *row = coverage + y * level->width, *below = row + level->width;
        for (int x = 0; x + 1 < level->width; x++)
            row[x] = (uint8_t)((row[x] + row[x + 1] + below[x] + below[x + 1] + 2) / 4);
    }
    level->x -= 0.5F;
    level->y -= 0.5F;
}

static FloatRect ink_of(const Font *font, int glyph) {
    int left, bottom, right, top;
    stbtt_GetGlyphBox(&font->info, glyph, &left, &bottom, &right, &top);
    float unit = font->unit;
    return (FloatRect){(float)left * unit, (float)-top * unit, (float)right * unit,
                       (float)-bottom * unit};
}

static GlyphBitmap *glyph_bitmap_create(const Font *font, int glyph) {
    GlyphBitmap head = {.glyph = glyph, .ink = ink_of(font, glyph)};
#ifdef KERNELS_LEFT_OUT // a client's mirror only measures texts
    return mem_copy(&head, sizeof head);
#endif
    for (int i = 0; i < GLYPH_BITMAP_LEVELS; i++) {
        float scale = GLYPH_BITMAP_FINEST * exp2f(-0.5F * (float)i);
        InkBox box = font_ink_box(font, glyph, scale, 0);
        head.levels[i] = (GlyphBitmapLevel){.offset = (int32_t)head.size,
                                            .width = BEFORE + box.width + AFTER,
                                            .height = BEFORE + box.height + AFTER,
                                            .x = (float)(BEFORE - box.left) - 0.5F,
                                            .y = (float)(BEFORE - box.top) - 0.5F,
                                            .scale = scale};
        head.size += (size_t)(head.levels[i].width * head.levels[i].height);
    }
    // At the last texel a filter reads those right of and below it, and gives them no weight.
    head.size += (size_t)head.levels[GLYPH_BITMAP_LEVELS - 1].width + 1;
    head.size = (head.size + 3) / 4 * 4;
    GlyphBitmap *glyph_bitmap = mem_zalloc(sizeof head + head.size);
    if (!glyph_bitmap)
        return NULL;
    memcpy(glyph_bitmap, &head, sizeof head);
    for (int i = 0; i < GLYPH_BITMAP_LEVELS; i++) {
        GlyphBitmapLevel *level = &glyph_bitmap->levels[i];
        uint8_t *ink = glyph_bitmap->coverage + level->offset + BEFORE * (level->width + 1);
        font_cover(font, glyph, level->scale, 0, ink, level->width);
        blur(level, glyph_bitmap->coverage + level->offset);
    }
    return glyph_bitmap;
}

// Takes the glyph's bitmap. If it has none, `fresh`, which may be NULL, becomes that.
static const GlyphBitmap *take_or_enter(int glyph, GlyphBitmap *fresh) {
    lock_acquire(lock_global());
    if (!in_use[glyph].glyph_bitmap && fresh) {
        fresh->generation = ++generations;
        in_use[glyph].glyph_bitmap = fresh;
    }
    const GlyphBitmap *glyph_bitmap = in_use[glyph].glyph_bitmap;
    in_use[glyph].users += glyph_bitmap != NULL;
    lock_release(lock_global());
    return glyph_bitmap;
}

const GlyphBitmap *glyph_bitmap_take(const Font *font, int glyph) {
    const GlyphBitmap *glyph_bitmap = take_or_enter(glyph, NULL);
    if (glyph_bitmap)
        return glyph_bitmap;
    GlyphBitmap *fresh = glyph_bitmap_create(font, glyph);
    glyph_bitmap = take_or_enter(glyph, fresh);
    if (glyph_bitmap != fresh) // another thread was quicker
        mem_release(fresh);
    return glyph_bitmap;
}

void glyph_bitmap_return(const GlyphBitmap *glyph_bitmap) {
    lock_acquire(lock_global());
    bool last = !--in_use[glyph_bitmap->glyph].users;
    if (last)
        in_use[glyph_bitmap->glyph].glyph_bitmap = NULL;
    lock_release(lock_global());
    if (last)
        mem_release(glyph_bitmap);
}
