// Puts a column's rows in another order.
#pragma once

#include "renderer/model/column_chunk.h"

// Row i of the result is row `sources[i]`. A row that is past the end, or has no chunk, gives
// `shared`. If `from` has no chunks, nor has the result. NULL when memory runs out.
Rows *rows_gather(const Rows *from, double shared, const uint32_t *sources, size_t count);
