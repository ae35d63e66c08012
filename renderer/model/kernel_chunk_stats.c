// The SIMD loops that find the least and greatest numbers of a chunk.
#include "renderer/model/chunk_stats.h"

// A step is a whole number of rows of any width.
enum { STEP = 3 * SIMD_WIDTH, PREFETCH_ITEMS = 512 };

static size_t stats_of_floats(const Chunk *chunk, ChunkStats *stats) {
    const UnalignedFloat *data = chunk->data;
    size_t end = (size_t)chunk->rows * chunk->width / STEP * STEP;
    Floats low[3], high[3], poison = {0};
    for (int j = 0; j < 3; j++)
        low[j] = high[j] = (Floats)ints_load(data + j * SIMD_WIDTH);
    for (size_t i = 0; i < end; i += STEP) {
        Floats sum = {0};
        __builtin_prefetch(data + MIN(i + PREFETCH_ITEMS, end));
        for (int j = 0; j < 3; j++) {
            Floats value = (Floats)ints_load(data + i + j * SIMD_WIDTH);
            low[j] = floats_min(low[j], value);
            high[j] = floats_max(high[j], value);
            sum += value;
        }
        poison += sum * 0;
    }
    if (mask_bits(poison != 0))
        return 0;
    for (int j = 0; j < STEP; j++)
        chunk_stats_include(stats, j % chunk->width, low[j / SIMD_WIDTH][j % SIMD_WIDTH],
                            high[j / SIMD_WIDTH][j % SIMD_WIDTH]);
    return end / chunk->width;
}

static size_t stats_of_doubles(const Chunk *chunk, ChunkStats *stats) {
    const UnalignedDouble *data = chunk->data;
    size_t end = (size_t)chunk->rows * chunk->width / STEP * STEP;
    double low[STEP], high[STEP], poison[STEP] = {0};
    for (int j = 0; j < STEP; j++)
        low[j] = high[j] = data[j];
    for (size_t i = 0; i < end; i += STEP)
#pragma GCC unroll 1 // so that it is this loop that becomes vectors
        for (size_t j = 0; j < STEP; j++) {
            low[j] = MIN(low[j], data[i + j]);
            high[j] = MAX(high[j], data[i + j]);
            poison[j] += data[i + j] * 0;
        }
    for (int j = 0; j < STEP; j++)
        if (poison[j] != 0)
            return 0;
    for (int j = 0; j < STEP; j++)
        chunk_stats_include(stats, j % chunk->width, low[j], high[j]);
    return end / chunk->width;
}

size_t KERNEL(summarize_finite)(const Chunk *chunk, ChunkStats *stats) {
    if (chunk->rows < STEP || chunk->type == CHUNK_EXACT)
        return 0;
    return (chunk->type == CHUNK_F4 ? stats_of_floats : stats_of_doubles)(chunk, stats);
}
