// Sends for rows ahead of their use.
#pragma once

#include "renderer/primitives/kind.h"

// The next run's rows, which arrive from memory while this one is worked on.
typedef struct PrefetchRows {
    const char *positions, *colors; // or NULL
} PrefetchRows;

// The row may lie in a later block, whose span is likely to come next.
static inline const char *rows_at(const Span *span, Column column, size_t row) {
    const Sprites *sprites = span->item->now.sprites;
    row += span->first;
    if (span->item->kind->count || row + RUN_ROWS > sprites->count)
        return NULL;
    const Chunk *chunk = sprites_chunk(sprites, column, row);
    return chunk ? (const char *)chunk->data + row % BLOCK_ROWS * chunk_row_size(chunk) : NULL;
}

static inline PrefetchRows prefetch_rows_at(const Span *span, size_t row) {
    return (PrefetchRows){rows_at(span, COLUMN_POSITION, row), rows_at(span, COLUMN_COLOR, row)};
}

// For a loop over a run's lanes, which so spreads the requests out.
SIMD_INLINE void prefetch_lanes(PrefetchRows next_rows, size_t i) {
    for (size_t at = 0; next_rows.positions && at < 3 * sizeof(Floats); at += 64)
        __builtin_prefetch(next_rows.positions + 3 * sizeof(float) * i + at);
    if (next_rows.colors)
        __builtin_prefetch(next_rows.colors + sizeof(uint32_t) * i);
}
