// Up to BLOCK_ROWS rows of one column. Chunks are reference-counted and copy-on-write.
#pragma once

#include "base/exact_number.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK_ROWS = 8192, MOST_WIDTH = 4 };
// Rows are read in runs of at most this many, which never cross a block.
enum { RUN_ROWS = 256 };

// A chunk may point into a message, where nothing is aligned.
typedef float UnalignedFloat __attribute__((aligned(1)));
typedef double UnalignedDouble __attribute__((aligned(1)));

// Numbers keep the precision that they were sent in. Only data with integers beyond 2^53 needs
// an ExactNumber. A colour is one item of four bytes. A row number is a uint32_t, which can
// only be copied, and the stats of its chunk have the range of all its parts as their first.
typedef enum ChunkType { CHUNK_F4, CHUNK_F8, CHUNK_EXACT, CHUNK_COLOR, CHUNK_INDEX } ChunkType;

// Of the tweens of a block of rows.
typedef struct TimerStats {
    double next_end, last_end; // of their own timers: the first still to be reported, and the last
    bool follows;              // a row follows the object's Tween
    bool translucent;          // once they have all arrived, a colour or an opacity needs blending
} TimerStats;

typedef struct ChunkStats {
    union {
        struct {
            double min[MOST_WIDTH], max[MOST_WIDTH]; // over the rows that are wholly finite
        };
        TimerStats timers; // with `of_timers`
    };
    double least_positive; // 0 until chunk_least_positive() has been asked
    uint32_t non_finite;
    bool translucent;          // a colour is partly transparent
    bool solid : 1, clear : 1; // a colour is fully opaque; fully transparent
    bool of_timers, valid;
} ChunkStats;

typedef struct Chunk {
    uint64_t generation; // no two contents share one
    void *data;
    const void *owner; // the block that `data` is borrowed from, or NULL
    uint32_t rows;
    uint8_t type, width;
    ChunkStats stats;
} Chunk;

// A whole column apart from any object. It is a reference-counted block.
typedef struct Rows {
    size_t count;
    int width;
    Chunk *chunks[];
} Rows;

uint64_t generation_next(void);

static inline bool color_is_solid(uint32_t color) {
    return color >> 24 == 255;
}

// Neither solid nor clear.
static inline bool color_is_partial(uint32_t color) {
    return (color >> 24) - 1 < 254;
}

static inline size_t blocks_for(size_t rows) {
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

static inline size_t block_rows(size_t count, size_t block) {
    return count - block * BLOCK_ROWS < BLOCK_ROWS ? count - block * BLOCK_ROWS : BLOCK_ROWS;
}

static inline size_t run_length(size_t row, size_t end) {
    return end - row < RUN_ROWS ? end - row : RUN_ROWS;
}

// Its chunks are NULL. NULL when memory runs out.
Rows *rows_create(size_t count, int width);

// The rows of several, one after another. NULL when memory runs out.
Rows *rows_concatenate(const Rows *const *pieces, size_t count);

// Its data is not initialised. These two return NULL when memory runs out.
Chunk *chunk_create(ChunkType type, int width, size_t rows);
Chunk *chunk_borrow(ChunkType type, int width, size_t rows, const void *data, const void *owner);

static inline size_t chunk_row_size(const Chunk *chunk) {
    return (size_t)chunk->width * (chunk->type == CHUNK_EXACT ? sizeof(ExactNumber)
                                   : chunk->type == CHUNK_F8  ? 8
                                                              : 4);
}

// For numbers. `values` holds `width` of them a row.
void chunk_read(const Chunk *chunk, size_t row, size_t count, double *values);
// For a chunk with one number a row.
ExactNumber chunk_exact(const Chunk *chunk, size_t row);
// These four change the generation. The first is for a caller that writes to `data` itself.
void chunk_touch(Chunk *chunk);
void chunk_write(Chunk *chunk, size_t row, size_t count, const double *values);
void chunk_fill(Chunk *chunk, size_t row, size_t count, double value);
void chunk_copy(Chunk *to, size_t to_row, const Chunk *from, size_t from_row, size_t count);
