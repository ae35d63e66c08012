#include "renderer/model/colormap.h"

#include "base/color.h"
#include "base/vector.h"
#include "renderer/model/chunk.h"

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
        list->translucent |= (list->items[i] >> 24) - 1 < 254;
    }
    return list;
}
