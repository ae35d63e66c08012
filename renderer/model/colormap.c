#include "renderer/model/colormap.h"

#include "base/color.h"
#include "base/dynamic_array.h"
#include "base/math3d.h"
#include "renderer/model/column_chunk.h"

List *list_create(size_t count) {
    List *list = count < INT32_MAX ? mem_zalloc(sizeof(List) + count * sizeof(uint32_t)) : NULL;
    if (list)
        *list = (List){.generation = generation_next(), .count = (uint32_t)count, .stride = 1};
    return list;
}

List *colormap_create(const uint32_t *colors, size_t count) {
    size_t stride = CLAMP(16384 / count, 1, 256);
    List *list = list_create((count - 1) * stride + 1);
    if (!list)
        return NULL;
    list->stride = (uint32_t)stride;
    for (size_t i = 0; i < list->count; i++) {
        uint32_t from = colors[i / stride], to = colors[(i + stride - 1) / stride];
        double u = (double)(i % stride) / (double)stride, rgba[4];
        for (int c = 0; c < 4; c++)
            rgba[c] = (color_channel(from, c) * (1 - u) + color_channel(to, c) * u) / 255;
        list->items[i] = color_pack(rgba);
        list->translucent |= color_is_partial(list->items[i]);
    }
    list->extremes[EXTREME_BAD] = COLORMAP_NAN;
    list->extremes[EXTREME_UNDER] = colors[0];
    list->extremes[EXTREME_OVER] = colors[count - 1];
    return list;
}

void colormap_set_extreme(List *colormap, Extreme extreme, uint32_t color) {
    colormap->extremes[extreme] = color;
    colormap->given_extremes |= 1U << extreme;
    colormap->translucent |= color_is_partial(color);
}

// Tableau 10, and then each time the colour that is farthest in Oklab from those before it and from
// NaN's grey, among those that show on black and on white.
static const uint32_t DISTINCT[] = {
    0xffa7794e, 0xff2b8ef2, 0xff5957e1, 0xffb2b776, 0xff4fa159, 0xff48c9ed, 0xffa17ab0, 0xffa79dff,
    0xff5f759c, 0xffacb0ba, 0xff980888, 0xff80f808, 0xff106808, 0xff1810a0, 0xffd03830, 0xfff85890,
    0xfff870f8, 0xfff8f090, 0xffa028d0, 0xfff89878, 0xff585060, 0xfff87018, 0xfff8d0f0, 0xff08c890,
    0xff7048a0, 0xfff8a8c8, 0xff08f0c8, 0xff985808, 0xffb05070, 0xff086078, 0xff688018, 0xffc0e008,
    0xffa868f8, 0xff0890b0, 0xffa0e8b0, 0xffc8a008, 0xff0848b8, 0xffe878b8, 0xffb0d8f8, 0xff5008d0,
    0xfff8d028, 0xff088820, 0xff78c808, 0xff68b8b0, 0xffc838a8, 0xff7888d0, 0xffc87088, 0xffc02068,
    0xfff0c8a8, 0xff1070d0, 0xff088080, 0xff681098, 0xffb89888, 0xffd850d8, 0xffe84860, 0xff08b808,
    0xff686018, 0xff8030f0, 0xff78b0f8, 0xffc090d8, 0xff90a008, 0xffa858b0, 0xff304888, 0xff886078};

// Roberts' R3 sequence, which fills a cube evenly however many of its points are taken.
static uint32_t spread_color(size_t index) {
    static const double STEPS[] = {0.8191725134, 0.6710436067, 0.5497004779};
    double rgba[4] = {0, 0, 0, 1};
    for (int c = 0; c < 3; c++)
        rgba[c] = 0.15 + 0.8 * fmod(0.5 + (double)index * STEPS[c], 1);
    return color_pack(rgba);
}

List *palette_create(const List *colormap, const StringTable *categories) {
    enum { MOST_DISTINCT = 4096 };
    size_t period = colormap ? (colormap->count - 1) / colormap->stride + 1 : MOST_DISTINCT;
    int64_t missing = texts_find(categories, text_of(""));
    List *list =
        list_create(missing == NO_TEXT ? CLAMP(categories->count, 1, period) : categories->count);
    for (size_t code = 0, taken = 0; list && code < list->count; code++) {
        size_t i = taken % period;
        taken += (int64_t)code != missing;
        if ((int64_t)code == missing)
            list->items[code] = colormap ? colormap->extremes[EXTREME_BAD] : COLORMAP_NAN;
        else if (colormap)
            list->items[code] = colormap->items[i * colormap->stride];
        else
            list->items[code] = i < COUNT_OF(DISTINCT) ? DISTINCT[i] : spread_color(i);
        list->translucent |= color_is_partial(list->items[code]);
    }
    return list;
}
