// Works out a chunk's ChunkStats.
#pragma once

#include "base/dynamic_array.h"
#include "base/simd.h"
#include "renderer/model/chunk.h"

// Once a chunk is in the scene, only the thread that owns the scene calls these.
// Makes `summary` valid.
void chunk_update_stats(Chunk *chunk);
void rows_summarize(const Rows *rows);
// The least finite number above 0, or infinity. For a chunk with one number a row.
double chunk_least_positive(Chunk *chunk);

static inline void chunk_stats_include(ChunkStats *summary, int part, double low, double high) {
    summary->min[part] = MIN(summary->min[part], low);
    summary->max[part] = MAX(summary->max[part], high);
}

// Takes the usual case, in which every number is finite, some lanes at a time. Returns the rows
// that it covered, which is none if a number was not finite.
typedef size_t Summarizer(const Chunk *chunk, ChunkStats *summary);
Summarizer KERNEL_VERSIONS(summarize_finite);
