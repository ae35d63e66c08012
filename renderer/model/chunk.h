// Up to BLOCK_ROWS rows of one column. Chunks are counted blocks, and a shared one never changes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK_ROWS = 8192 };

// A chunk may point into a message, where nothing is aligned.
typedef float LooseFloat __attribute__((aligned(1)));
typedef double LooseDouble __attribute__((aligned(1)));

// Numbers keep the precision that they were sent in. A colour is one item of four bytes.
typedef enum ChunkType { CHUNK_F4, CHUNK_F8, CHUNK_COLOR } ChunkType;

typedef struct Summary {
    double min[3], max[3]; // over the rows that are wholly finite
    uint32_t non_finite;
    bool translucent; // a colour is partly transparent
    bool valid;
} Summary;

typedef struct Chunk {
    uint64_t generation; // no two contents share one
    void *data;
    const void *owner; // the block that `data` is borrowed from, or NULL
    uint32_t rows;
    uint8_t type, width;
    Summary summary;
} Chunk;

uint64_t generation_next(void);

// Its data is not initialised. These two return NULL when memory runs out.
Chunk *chunk_create(ChunkType type, int width, size_t rows);
Chunk *chunk_borrow(ChunkType type, int width, size_t rows, const void *data, const void *owner);

static inline size_t chunk_row_size(const Chunk *chunk) {
    return (size_t)chunk->width * (chunk->type == CHUNK_F8 ? 8 : 4);
}

// For numbers. `values` holds `width` of them a row.
void chunk_read(const Chunk *chunk, size_t row, size_t count, double *values);
// These two change the generation.
void chunk_write(Chunk *chunk, size_t row, size_t count, const double *values);
void chunk_copy(Chunk *to, size_t to_row, const Chunk *from, size_t from_row, size_t count);

// Makes `summary` valid. Only the thread that owns the scene calls it.
void chunk_summarize(Chunk *chunk);
