// One mipmap level of a texture's frame, and the box filter that makes the next smaller one.
#pragma once

#include "base/dynamic_array.h"

#include <stdint.h>
#include <string.h>

// Each frame has its own chain of halved levels, so no filter can reach another frame. Texels are
// premultiplied, so none darkens a rim. A level repeats its last column and row, so a filter's
// second texel always exists.
typedef struct MipLevel {
    int32_t offset, width, height;
} MipLevel;

static inline uint32_t *level_row(uint32_t *frame, const MipLevel *level, int y) {
    return frame + level->offset + (size_t)y * (size_t)(level->width + 1);
}

// In a frame of numbers a texel is a double, in two words. Offsets still count words.
static inline double *value_row(const uint32_t *frame, const MipLevel *level, int y) {
    return (double *)(frame + level->offset) + (size_t)y * (size_t)(level->width + 1);
}

static inline void level_pad(uint32_t *frame, const MipLevel *level, size_t texel_size) {
    const size_t pitch = (size_t)(level->width + 1) * texel_size;
    char *row = (char *)(frame + level->offset);
    for (int y = 0; y < level->height; y++, row += pitch)
        memcpy(row + pitch - texel_size, row + pitch - 2 * texel_size, texel_size);
    memcpy(row, row - pitch, pitch);
}

// How much of source texel `from` lies in texel `to`, where a whole `to` is `from_size`.
static inline int texel_overlap(int from, int from_size, int to, int to_size) {
    return MIN((from + 1) * to_size, (to + 1) * from_size) - MAX(from * to_size, to * from_size);
}

// Adds `weight` times each channel of a texel to the sums.
typedef void (*TexelAdder)(void *texels, const MipLevel *level, int x, int y, double weight,
                           double sums[4]);

// The mean of what lies under texel (x, y) of `to`. It goes by area, so that odd sizes neither
// shift nor lose a texel.
static inline __attribute__((always_inline)) void level_average(void *texels, TexelAdder add,
                                                                const MipLevel *from,
                                                                const MipLevel *to, int x, int y,
                                                                double mean[4]) {
    memset(mean, 0, 4 * sizeof *mean);
    for (int j = y * from->height / to->height; j * to->height < (y + 1) * from->height; j++)
        for (int i = x * from->width / to->width; i * to->width < (x + 1) * from->width; i++)
            add(texels, from, i, j,
                texel_overlap(i, from->width, x, to->width) *
                    texel_overlap(j, from->height, y, to->height),
                mean);
    for (int c = 0; c < 4; c++)
        mean[c] /= (double)from->width * from->height;
}
