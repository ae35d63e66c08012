#include "renderer/model/column_chunk.h"

#include "base/dynamic_array.h"

#include <stdatomic.h>
#include <string.h>

uint64_t generation_next(void) {
    static atomic_uint_fast64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

static void rows_finish(void *block) {
    Rows *rows = block;
    for (size_t i = 0; i < blocks_for(rows->count); i++)
        mem_release(rows->chunks[i]);
}

Rows *rows_create(size_t count, int width) {
    Rows *rows = mem_object(sizeof(Rows) + blocks_for(count) * sizeof(Chunk *), rows_finish);
    if (rows)
        *rows = (Rows){count, width};
    return rows;
}

Chunk *chunk_create(ChunkType type, int width, size_t rows) {
    Chunk header = {.generation = generation_next(),
                    .rows = (uint32_t)rows,
                    .type = (uint8_t)type,
                    .width = (uint8_t)width};
    Chunk *chunk = mem_alloc(sizeof header + rows * chunk_row_size(&header));
    if (chunk) {
        *chunk = header;
        chunk->data = chunk + 1;
    }
    return chunk;
}

// Makes a chunk of the next `count` rows, from row `*row` of `**piece` on, and moves past them.
static Chunk *concatenated_chunk(const Rows *const **piece, size_t *row, size_t count) {
    Chunk *chunk = NULL;
    for (size_t done = 0, length; done < count; done += length, *row += length) {
        for (; *row == (**piece)->count; *row = 0)
            ++*piece;
        const Chunk *from = (**piece)->chunks[*row / BLOCK_ROWS];
        length = MIN(count - done, from->rows - *row % BLOCK_ROWS);
        if (length == count && from->rows == count) {
            chunk = mem_retain(from);
            continue;
        }
        if (!chunk || chunk->type < from->type) {
            Chunk *wider = chunk_create(from->type, from->width, count);
            if (wider && chunk)
                chunk_copy(wider, 0, chunk, 0, done);
            mem_release(chunk);
            if (!(chunk = wider))
                return NULL;
        }
        chunk_copy(chunk, done, from, *row % BLOCK_ROWS, length);
    }
    return chunk;
}

Rows *rows_concatenate(const Rows *const *pieces, size_t count) {
    size_t total = 0, row = 0;
    for (size_t i = 0; i < count; i++)
        total += pieces[i]->count;
    Rows *rows = rows_create(total, pieces[0]->width);
    for (size_t i = 0; rows && i < blocks_for(total); i++)
        if (!(rows->chunks[i] = concatenated_chunk(&pieces, &row, block_rows(total, i)))) {
            mem_release(rows);
            return NULL;
        }
    return rows;
}

static void return_borrowed(void *chunk) {
    mem_release(((Chunk *)chunk)->owner);
}

Chunk *chunk_borrow(ChunkType type, int width, size_t rows, const void *data, const void *owner) {
    Chunk *chunk = mem_object(sizeof *chunk, return_borrowed);
    if (chunk)
        *chunk = (Chunk){.generation = generation_next(),
                         .data = (void *)data,
                         .owner = mem_retain(owner),
                         .rows = (uint32_t)rows,
                         .type = (uint8_t)type,
                         .width = (uint8_t)width};
    return chunk;
}

static char *row_of(const Chunk *chunk, size_t row) {
    return (char *)chunk->data + row * chunk_row_size(chunk);
}

void chunk_read(const Chunk *chunk, size_t row, size_t count, double *values) {
    if (chunk->type == CHUNK_F8) {
        memcpy(values, row_of(chunk, row), count * chunk_row_size(chunk));
        return;
    }
    if (chunk->type == CHUNK_EXACT) {
        for (size_t i = 0; i < count; i++)
            values[i] = ((const ExactNumber *)chunk->data)[row + i].high;
        return;
    }
    const UnalignedFloat *floats = (const UnalignedFloat *)row_of(chunk, row);
    for (size_t i = 0, end = count * chunk->width; i < end; i++)
        values[i] = floats[i];
}

ExactNumber chunk_exact(const Chunk *chunk, size_t row) {
    if (chunk->type == CHUNK_EXACT)
        return ((const ExactNumber *)chunk->data)[row];
    ExactNumber value = {0};
    chunk_read(chunk, row, 1, &value.high);
    return value;
}

void chunk_touch(Chunk *chunk) {
    chunk->generation = generation_next();
    chunk->stats.valid = false;
}

void chunk_write(Chunk *chunk, size_t row, size_t count, const double *values) {
    chunk_touch(chunk);
    if (chunk->type == CHUNK_F8) {
        memcpy(row_of(chunk, row), values, count * chunk_row_size(chunk));
        return;
    }
    if (chunk->type == CHUNK_EXACT) {
        for (size_t i = 0; i < count; i++)
            ((ExactNumber *)chunk->data)[row + i] = (ExactNumber){values[i], 0};
        return;
    }
    UnalignedFloat *floats = (UnalignedFloat *)row_of(chunk, row);
    for (size_t i = 0, end = count * chunk->width; i < end; i++)
        floats[i] = (float)values[i];
}

void chunk_fill(Chunk *chunk, size_t row, size_t count, double value) {
    double values[RUN_ROWS * MOST_WIDTH];
    for (size_t i = 0; i < MIN(count, RUN_ROWS) * chunk->width; i++)
        values[i] = value;
    for (size_t done = 0; done < count; done += RUN_ROWS)
        chunk_write(chunk, row + done, MIN(RUN_ROWS, count - done), values);
}

void chunk_copy(Chunk *to, size_t to_row, const Chunk *from, size_t from_row, size_t count) {
    if (to->type == from->type) {
        chunk_touch(to);
        memcpy(row_of(to, to_row), row_of(from, from_row), count * chunk_row_size(to));
        return;
    }
    double values[RUN_ROWS * MOST_WIDTH] = {0};
    for (size_t done = 0; done < count; done += RUN_ROWS) {
        chunk_read(from, from_row + done, MIN(RUN_ROWS, count - done), values);
        chunk_write(to, to_row + done, MIN(RUN_ROWS, count - done), values);
    }
}
