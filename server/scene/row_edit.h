// Changes to the rows of a version that nothing else shares. Shared chunks are copied before they
// are written. The functions that return bool are false when memory runs out, and may then have
// done a part: callers work on a copy and discard it.
#pragma once

#include "renderer/model/animation.h"

// `count` rows: those in `indices`, or else those from `first` on.
typedef struct Selection {
    size_t first, count;
    const size_t *indices;
} Selection;

// Neighbouring rows of a selection, which lie in one block both there and in the object.
typedef struct RowRun {
    size_t index, row, count;
} RowRun;

static inline Selection select_all(const Sprites *sprites) {
    return (Selection){0, sprites->count, NULL};
}

static inline bool selects_all(const Sprites *sprites, Selection selection) {
    return !selection.indices && selection.count == sprites->count && !sprites->rows_outside;
}

static inline Selection selection_of(RowRun run) {
    return (Selection){run.row, run.count, NULL};
}

// Steps to the next run, starting from a zeroed one.
bool selection_next(Selection selection, RowRun *run);

// These two return NULL when memory runs out. The first has all its chunks, with no values yet.
Rows *rows_allocate(ChunkType type, int width, size_t count);
Chunk *chunk_clone(const Chunk *chunk, ChunkType type);

// For a column that has one number a row, and a chunk for this one.
static inline ExactNumber exact_in_row(const Sprites *sprites, Column column, size_t row) {
    return chunk_exact(sprites_chunk(sprites, column, row), row % BLOCK_ROWS);
}

// Makes its tables long enough for so many rows, and changes nothing else.
bool rows_make_room(Sprites *sprites, size_t count);
// New rows have no values until they are written.
bool rows_resize(Sprites *sprites, size_t count);
// The same, for rows that `append` adds: they are the newest.
bool rows_extend(Sprites *sprites, size_t added);
// The oldest row, which from now on is the newest.
size_t rows_take_oldest(Sprites *sprites);
// Takes over the rows from the oldest on. With NULL, they are in the order of their numbers.
void rows_set_queue(Sprites *sprites, const List *queue);

// The block's chunk, of the block's length, unshared, and precise enough to hold `type`. NULL when
// memory runs out.
Chunk *rows_own(Sprites *sprites, Column column, size_t block, ChunkType type);
// The column as it is, sharing its chunks, of which some may be NULL. NULL when memory runs out.
Rows *rows_of(const Sprites *sprites, Column column);
// Replaces a whole column with one of the same length, or drops it when `rows` is NULL.
void rows_adopt(Sprites *sprites, Column column, const Rows *rows);
// The same, but it takes over `rows`. False, with no change, if they are NULL.
bool rows_take(Sprites *sprites, Column column, Rows *rows);
// After this, the same rows_write() cannot fail. It changes no value.
bool rows_reserve(Sprites *sprites, Column column, Selection selection, const Rows *rows);
bool rows_write(Sprites *sprites, Column column, Selection selection, const Rows *rows);
bool rows_write_run(Sprites *sprites, Column column, RowRun run, const double *values);
// Sets every number of the selected rows of one of the server's own columns.
bool rows_fill(Sprites *sprites, Column column, Selection selection, double value);
// Makes every row of a column 0, if it exists.
void rows_zero(Sprites *sprites, Column column);
