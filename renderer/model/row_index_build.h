// Builds a RowIndex, on any thread.
#pragma once

#include "renderer/model/row_index.h"

// About what one takes for each row.
enum { INDEX_ROW_BYTES = 8 };

// Stores an index of `positions` in the cache, unless memory runs out or `cancelled` is set. Blocks
// with no chunk are left out, and the others must have stats. It releases `positions`.
void row_index_build(uint64_t serial, const Rows *positions, const atomic_bool *cancelled);
