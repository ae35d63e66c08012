// The quick part of chunk_summarize().
#pragma once

#include "base/lanes.h"
#include "base/vector.h"
#include "renderer/model/chunk.h"

static inline void summary_include(Summary *summary, int part, double low, double high) {
    summary->min[part] = MIN(summary->min[part], low);
    summary->max[part] = MAX(summary->max[part], high);
}

// Takes the usual case, in which every number is finite, some lanes at a time. Returns the rows
// that it covered, which is none if a number was not finite.
typedef size_t Summarizer(const Chunk *chunk, Summary *summary);
Summarizer KERNEL_VERSIONS(summarize_finite);
