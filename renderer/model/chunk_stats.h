// Computes a chunk's ChunkStats: the range of its numbers, and how many are not finite.
#pragma once

#include "base/dynamic_array.h"
#include "base/simd.h"
#include "renderer/model/column_chunk.h"

// Once a chunk is in the scene, only the thread that owns the scene calls these.
// Makes the chunk's `stats` valid.
void chunk_update_stats(Chunk *chunk);
void rows_update_stats(const Rows *rows);
// The least finite number above 0, or infinity. For a chunk with one number a row.
double chunk_least_positive(Chunk *chunk);

static inline void chunk_stats_include(ChunkStats *stats, int part, double low, double high) {
    stats->min[part] = MIN(stats->min[part], low);
    stats->max[part] = MAX(stats->max[part], high);
}

// Takes the usual case, in which every number is finite, some lanes at a time. Returns the rows
// that it covered, which is none if a number was not finite.
typedef size_t StatsKernel(const Chunk *chunk, ChunkStats *stats);
StatsKernel KERNEL_VERSIONS(summarize_finite);
