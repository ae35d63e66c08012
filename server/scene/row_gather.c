#include "server/scene/row_gather.h"

#include "base/dynamic_array.h"

#include <string.h>

// A column with a chunk of one type for every block, so that a row is only an address.
typedef struct Uniform {
    Rows *rows;
    const char **starts; // of each chunk's data
    Chunk *filler;       // one row of the shared value
} Uniform;

static Chunk *converted(const Rows *from, size_t block, ChunkType type, double shared) {
    const Chunk *old = from->chunks[block];
    if (old && old->type == type)
        return mem_retain(old);
    Chunk *chunk = chunk_create(type, from->width, block_rows(from->count, block));
    if (chunk && old)
        chunk_copy(chunk, 0, old, 0, chunk->rows);
    else if (chunk)
        chunk_fill(chunk, 0, chunk->rows, shared);
    return chunk;
}

static bool uniform_init(Uniform *uniform, const Rows *from, ChunkType type, double shared) {
    size_t blocks = blocks_for(from->count);
    *uniform = (Uniform){rows_create(from->count, from->width), mem_alloc(blocks * sizeof(char *)),
                         chunk_create(type, from->width, 1)};
    if (!uniform->rows || !uniform->starts || !uniform->filler)
        return false;
    chunk_fill(uniform->filler, 0, 1, shared);
    for (size_t block = 0; block < blocks; block++) {
        const Chunk *chunk = uniform->rows->chunks[block] = converted(from, block, type, shared);
        if (!chunk)
            return false;
        uniform->starts[block] = chunk->data;
    }
    return true;
}

static void uniform_finish(Uniform *uniform) {
    mem_release(uniform->rows);
    mem_release((void *)uniform->starts);
    mem_release(uniform->filler);
}

// Inlined with a constant `size`, a row is a load and a store, and many wait for memory at once.
static inline __attribute__((always_inline)) void copy_rows(Chunk *chunk, const Uniform *from,
                                                            const uint32_t *sources, size_t size) {
    const char *const *starts = from->starts, *filler = from->filler->data;
    char *to = chunk->data;
    for (size_t i = 0, count = chunk->rows, end = from->rows->count; i < count; i++) {
        size_t row = sources[i];
        const char *source =
            row < end ? starts[row / BLOCK_ROWS] + row % BLOCK_ROWS * size : filler;
        memcpy(to + i * size, source, size);
    }
}

static bool block_stays(const Rows *from, size_t block, const uint32_t *sources, size_t count) {
    bool stays = block < blocks_for(from->count) && block_rows(from->count, block) == count;
    for (size_t i = 0; stays && i < count; i++)
        stays = sources[i] == block * BLOCK_ROWS + i;
    return stays;
}

static Chunk *gather_block(const Uniform *from, size_t block, const uint32_t *sources,
                           size_t count) {
    if (block_stays(from->rows, block, sources, count))
        return mem_retain(from->rows->chunks[block]);
    Chunk *chunk = chunk_create(from->filler->type, from->rows->width, count);
    if (!chunk)
        return NULL;
    size_t size = chunk_row_size(chunk);
    if (size == 4)
        copy_rows(chunk, from, sources, 4);
    else if (size == 8)
        copy_rows(chunk, from, sources, 8);
    else if (size == 12)
        copy_rows(chunk, from, sources, 12);
    else if (size == 24)
        copy_rows(chunk, from, sources, 24);
    else
        copy_rows(chunk, from, sources, size);
    return chunk;
}

Rows *rows_gather(const Rows *from, double shared, const uint32_t *sources, size_t count) {
    int type = -1;
    for (size_t block = 0; block < blocks_for(from->count); block++)
        type = from->chunks[block] ? MAX(type, from->chunks[block]->type) : type;
    Rows *rows = rows_create(count, from->width);
    if (!rows || type < 0)
        return rows;
    Uniform uniform;
    bool ok = uniform_init(&uniform, from, type, shared);
    for (size_t block = 0; ok && block < blocks_for(count); block++) {
        rows->chunks[block] =
            gather_block(&uniform, block, sources + block * BLOCK_ROWS, block_rows(count, block));
        ok = rows->chunks[block];
    }
    uniform_finish(&uniform);
    if (!ok)
        mem_release(rows);
    return ok ? rows : NULL;
}
