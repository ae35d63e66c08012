#include "renderer/model/chunk_stats.h"

#include "base/math3d.h"

#include <math.h>

static void include_rows(ChunkStats *stats, const double *values, size_t count, int width) {
    ChunkStats own = *stats;
    for (size_t row = 0; row < count; row++, values += width) {
        bool finite = true;
        for (int i = 0; i < width; i++)
            finite &= isfinite(values[i]) != 0;
        own.non_finite += !finite;
        for (int i = 0; finite && i < width; i++)
            chunk_stats_include(&own, i, values[i], values[i]);
    }
    *stats = own;
}

static void stats_of_numbers(const Chunk *chunk, ChunkStats *stats) {
    for (size_t row = KERNEL_CHOSEN(summarize_finite)(chunk, stats); row < chunk->rows;
         row += RUN_ROWS) {
        double values[RUN_ROWS * MOST_WIDTH];
        size_t count = run_length(row, chunk->rows);
        chunk_read(chunk, row, count, values);
        if (chunk->width == 3) // positions, for which the compiler makes a copy of its own
            include_rows(stats, values, count, 3);
        else
            include_rows(stats, values, count, chunk->width);
    }
}

static void stats_of_indices(const Chunk *chunk, ChunkStats *stats) {
    const uint32_t *indices = chunk->data;
    uint32_t least = UINT32_MAX, greatest = 0;
    for (size_t i = 0, end = (size_t)chunk->rows * chunk->width; i < end; i++) {
        least = MIN(least, indices[i]);
        greatest = MAX(greatest, indices[i]);
    }
    chunk_stats_include(stats, 0, least, greatest);
}

void chunk_update_stats(Chunk *chunk) {
    if (chunk->stats.valid)
        return;
    ChunkStats stats = {.valid = true};
    for (int i = 0; i < MOST_WIDTH; i++) {
        stats.min[i] = INFINITY;
        stats.max[i] = -INFINITY;
    }
    if (chunk->type == CHUNK_COLOR) {
        const uint32_t *colors = chunk->data;
        uint32_t partial = 0, least = UINT32_MAX, greatest = 0;
        for (size_t i = 0; i < chunk->rows; i++) {
            partial |= color_is_partial(colors[i]);
            least = MIN(least, colors[i]);
            greatest = MAX(greatest, colors[i]);
        }
        stats.solid = color_is_solid(greatest);
        stats.clear = !(least >> 24);
        stats.translucent = partial;
    } else if (chunk->type == CHUNK_INDEX) {
        stats_of_indices(chunk, &stats);
    } else {
        stats_of_numbers(chunk, &stats);
    }
    chunk->stats = stats;
}

void rows_update_stats(const Rows *rows) {
    for (size_t i = 0; i < blocks_for(rows->count); i++)
        chunk_update_stats(rows->chunks[i]);
}

double chunk_least_positive(Chunk *chunk) {
    chunk_update_stats(chunk);
    ChunkStats *stats = &chunk->stats;
    if (stats->min[0] > 0)
        return stats->min[0];
    if (stats->least_positive > 0)
        return stats->least_positive;
    double least = INFINITY, values[RUN_ROWS] = {0};
    for (size_t row = 0; row < chunk->rows; row += RUN_ROWS) {
        size_t count = run_length(row, chunk->rows);
        chunk_read(chunk, row, count, values);
        for (size_t i = 0; i < count; i++)
            least = MIN(values[i] > 0 ? values[i] : least, least);
    }
    return stats->least_positive = least;
}
