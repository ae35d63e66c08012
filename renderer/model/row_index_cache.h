// The row indexes of the process, by their objects' serial numbers. No result depends on what it
// has, so no frame or state refers to it, and it is emptied when memory runs short. Any thread may
// call these, but one that has an index must make only optional requests (base/reclaim.h), since
// the others wait for all indexes to go.
#pragma once

#include "renderer/model/row_index.h"

// Smaller objects are read whole.
size_t row_index_least_rows(void);
// For tests: objects of so many rows have an index, which is used even where it saves nothing.
void row_index_force(size_t least_rows);
bool row_index_forced(void);

// A new reference to the object's index, or NULL. The second counts as a use.
const RowIndex *row_index_find(const Sprites *sprites);
const RowIndex *row_index_use(const Sprites *sprites);
// How many of the object's rows its index holds.
size_t row_index_coverage(const Sprites *sprites);

// With no nodes, rows or blocks. NULL when memory runs out.
RowIndex *row_index_create(uint64_t serial, size_t block_count);
// Takes over an index, in place of any of the same object.
void row_index_store(RowIndex *index);
void row_index_drop(uint64_t serial);

// For mem_set_reclaim(). It waits for those that are in use or being built.
bool row_index_reclaim(void);
// While this is true, an index that is being built must be given up.
bool row_index_reclaiming(void);
