// Chunk statistics of a column of positions, computed while its message is still arriving: the rows
// are then in the cache, and the thread would otherwise wait for more. That saves about a sixth of
// the time of a stream of 1M positions. The column is found by a guess, which costs nothing but
// time if it is wrong.
#pragma once

#include "renderer/model/column_chunk.h"

// For ConnectionHandlers. `early_stats` starts as NULL, and may become a reference-counted block.
// `size` bytes of the message have come, and the last call is for all of it, where it then stays.
void streaming_stats_advance(void **early_stats, const uint8_t *message, size_t size);
// Gives a chunk its stats, if they were made of just those rows at `rows` in the message.
void streaming_stats_apply(const void *early_stats, const void *rows, Chunk *chunk);
