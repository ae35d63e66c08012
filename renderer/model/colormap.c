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
    return list;
}

// Hues a golden angle apart never repeat, and neighbours differ in brightness too.
static uint32_t spread_color(size_t index) {
    double hue = fmod(0.11 + (double)index * 0.381966011, 1), rgba[4] = {0, 0, 0, 1};
    double middle = 0.45 + 0.1 * (double)(index % 3);
    for (int c = 0; c < 3; c++)
        rgba[c] = middle + 0.33 * cos(2 * PI * (hue - c / 3.0));
    return color_pack(rgba);
}

List *palette_create(const List *colormap, size_t categories) {
    // Tableau 10, which shows on black and on white.
    static const uint32_t FIRST[] = {0xffa7794e, 0xff2b8ef2, 0xff5957e1, 0xffb2b776, 0xff4fa159,
                                     0xff48c9ed, 0xffa17ab0, 0xffa79dff, 0xff5f759c, 0xffacb0ba};
    enum { MOST_DISTINCT = 4096 };
    size_t most = colormap ? (colormap->count - 1) / colormap->stride + 1 : MOST_DISTINCT;
    List *list = list_create(CLAMP(categories, 1, most));
    for (size_t i = 0; list && i < list->count; i++) {
        if (colormap)
            list->items[i] = colormap->items[i * colormap->stride];
        else
            list->items[i] = i < COUNT_OF(FIRST) ? FIRST[i] : spread_color(i);
        list->translucent |= color_is_partial(list->items[i]);
    }
    return list;
}
