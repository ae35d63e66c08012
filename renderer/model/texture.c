#include "renderer/model/texture.h"

#include "base/color.h"
#include "base/vector.h"
#include "renderer/model/chunk.h"

#include <string.h>

static uint32_t *level_row(uint32_t *frame, const Level *level, int y) {
    return frame + level->offset + (size_t)y * (size_t)(level->width + 1);
}

static void pad_level(uint32_t *frame, const Level *level) {
    for (int y = 0; y < level->height; y++)
        level_row(frame, level, y)[level->width] = level_row(frame, level, y)[level->width - 1];
    memcpy(level_row(frame, level, level->height), level_row(frame, level, level->height - 1),
           (size_t)(level->width + 1) * 4);
}

// How much of source texel `from` lies in texel `to`, where a whole `to` is `from_size`.
static int overlap(int from, int from_size, int to, int to_size) {
    return MIN((from + 1) * to_size, (to + 1) * from_size) - MAX(from * to_size, to * from_size);
}

// Averages by area, so that odd sizes neither shift nor lose a texel.
static uint32_t reduced_texel(uint32_t *frame, const Level *from, const Level *to, int x, int y) {
    uint64_t sums[4] = {0}, total = (uint64_t)from->width * (uint64_t)from->height;
    for (int j = y * from->height / to->height; j * to->height < (y + 1) * from->height; j++)
        for (int i = x * from->width / to->width; i * to->width < (x + 1) * from->width; i++) {
            uint64_t weight = (uint64_t)overlap(i, from->width, x, to->width) *
                              (uint64_t)overlap(j, from->height, y, to->height);
            for (int c = 0; c < 4; c++)
                sums[c] += weight * color_channel(level_row(frame, from, j)[i], c);
        }
    uint32_t texel = 0;
    for (int c = 0; c < 4; c++)
        texel |= (uint32_t)((double)sums[c] / (double)total + 0.5) << (8 * c);
    return texel;
}

static void copy_frame(Texture *texture, const Sheet *sheet, int index, uint32_t *frame) {
    const Level *top = texture->levels;
    int left = index % sheet->columns * top->width, above = index / sheet->columns * top->height;
    uint64_t sums[4] = {0};
    for (int y = 0; y < top->height; y++) {
        size_t first = (size_t)(above + y) * (size_t)sheet->width + (size_t)left;
        const uint8_t *pixel = sheet->pixels + first * (size_t)sheet->channels;
        for (int x = 0; x < top->width; x++, pixel += sheet->channels) {
            uint32_t alpha = sheet->channels == 4 ? pixel[3] : 255;
            uint32_t color = alpha << 24 | (uint32_t)(pixel[2] << 16 | pixel[1] << 8 | pixel[0]);
            if (!x && !y)
                frame[TEXEL_CORNER] = color | COLOR_ALPHA;
            level_row(frame, top, y)[x] = alpha == 255 ? color : color_premultiply(color);
            texture->translucent |= alpha > 0 && alpha < 255;
            for (int c = 0; c < 4; c++)
                sums[c] += (uint64_t)alpha * (c < 3 ? pixel[c] : 1);
        }
    }
    frame[TEXEL_MEAN] = 0;
    if (!sums[3])
        return;
    uint64_t area = (uint64_t)top->width * (uint64_t)top->height;
    for (int c = 0; c < 3; c++)
        frame[TEXEL_MEAN] |= (uint32_t)((sums[c] + sums[3] / 2) / sums[3]) << (8 * c);
    frame[TEXEL_MEAN] |= (uint32_t)MAX(1, (sums[3] + area / 2) / area) << 24;
}

Texture *texture_create(const Sheet *sheet) {
    Texture header = {.generation = generation_next(),
                      .frame_count = sheet->count,
                      .nearest = sheet->nearest,
                      .frame_texels = TEXEL_LEVELS};
    int width = sheet->width / sheet->columns, height = sheet->height / sheet->rows;
    for (;; width = (width + 1) / 2, height = (height + 1) / 2) {
        header.levels[header.level_count++] = (Level){(int32_t)header.frame_texels, width, height};
        header.frame_texels += (size_t)(width + 1) * (size_t)(height + 1);
        if (width == 1 && height == 1)
            break;
    }
    Texture *texture = mem_alloc(texture_size(&header));
    if (!texture)
        return NULL;
    *texture = header;
    for (int index = 0; index < sheet->count; index++) {
        uint32_t *frame = texture->texels + texture->frame_texels * (size_t)index;
        copy_frame(texture, sheet, index, frame);
        pad_level(frame, texture->levels);
        for (const Level *to = texture->levels + 1; to < texture->levels + header.level_count;
             to++) {
            for (int y = 0; y < to->height; y++)
                for (int x = 0; x < to->width; x++)
                    level_row(frame, to, y)[x] = reduced_texel(frame, to - 1, to, x, y);
            pad_level(frame, to);
        }
    }
    return texture;
}
