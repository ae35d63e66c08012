// Summaries of a column of positions, made while its message is still arriving: the rows are then
// in the cache, and the thread would otherwise wait for more. The column is found by a guess, which
// costs nothing but time if it is wrong. Without this, a stream of 1M-position updates takes a
// fifth more of the server's time.
#pragma once

#include "renderer/model/column_chunk.h"

// For ConnectionHandlers. `preview` starts as NULL, and may become a reference-counted block.
// `size` bytes of the message have come, and the last call is for all of it, where it then stays.
void preview_advance(void **preview, const uint8_t *message, size_t size);
// Gives a chunk its stats, if they were made of just those rows at `rows` in the message.
void preview_apply(const void *preview, const void *rows, Chunk *chunk);
