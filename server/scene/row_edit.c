#include "server/scene/row_edit.h"

#include "base/dynamic_array.h"

bool selection_next(Selection selection, RowRun *run) {
    size_t index = run->index + run->count;
    if (index == selection.count)
        return false;
    size_t row = selection.indices ? selection.indices[index] : selection.first + index;
    size_t most = MIN(run_length(index, selection.count),
                      BLOCK_ROWS - MAX(index % BLOCK_ROWS, row % BLOCK_ROWS));
    *run = (RowRun){index, row, selection.indices ? 1 : most};
    while (run->count < most && selection.indices[index + run->count] == row + run->count)
        run->count++;
    return true;
}

Rows *rows_allocate(ChunkType type, int width, size_t count) {
    Rows *rows = rows_create(count, width);
    for (size_t i = 0; rows && i < blocks_for(count); i++)
        if (!(rows->chunks[i] = chunk_create(type, width, block_rows(count, i)))) {
            mem_release(rows);
            return NULL;
        }
    return rows;
}

Chunk *chunk_clone(const Chunk *chunk, ChunkType type) {
    Chunk *copy = chunk_create(type, chunk->width, chunk->rows);
    if (copy)
        chunk_copy(copy, 0, chunk, 0, chunk->rows);
    return copy;
}

static void set_width(Sprites *sprites, Column column, int width) {
    if (column < COLUMN_COUNT)
        sprites->widths[column] = (uint8_t)width;
}

Chunk *rows_own(Sprites *sprites, Column column, size_t block, ChunkType type) {
    Chunk **slot = sprites_slot(sprites, column, block), *old = *slot;
    size_t rows = block_rows(sprites->count, block);
    if (old && old->rows == rows && old->type >= type && !old->owner && !mem_shared(old))
        return old;
    int width = sprites_width(sprites, column);
    Chunk *chunk = chunk_create(old ? MAX(type, old->type) : type, width, rows);
    if (!chunk)
        return NULL;
    size_t kept = old ? MIN(rows, old->rows) : 0;
    if (kept)
        chunk_copy(chunk, 0, old, 0, kept);
    chunk_fill(chunk, kept, rows - kept, sprites_shared(sprites, column));
    set_width(sprites, column, width);
    mem_release(old);
    return *slot = chunk;
}

// Adds zeroed items to a table that is a block of its own.
static bool grow_table(void *table, size_t before, size_t after, size_t item_size) {
    char *grown = mem_resize(*(void **)table, after * item_size);
    if (!grown)
        return false;
    memset(grown + before * item_size, 0, (after - before) * item_size);
    *(void **)table = grown;
    return true;
}

bool rows_make_room(Sprites *sprites, size_t count) {
    size_t before = blocks_for(sprites->count), after = blocks_for(count);
    if (after <= before)
        return true;
    for (int i = 0; i < sprites->data_count; i++)
        if (!grow_table(&sprites->data[i].chunks, before, after, sizeof(Chunk *)))
            return false;
    return grow_table(&sprites->blocks, before, after, sizeof(Block));
}

bool rows_resize(Sprites *sprites, size_t count) {
    size_t before = blocks_for(sprites->count), after = blocks_for(count);
    if (!rows_make_room(sprites, count))
        return false;
    for (size_t i = after; i < before; i++)
        for (int column = 0; column < sprites_column_count(sprites); column++)
            mem_release(*sprites_slot(sprites, column, i));
    sprites->count = count;
    size_t kept = MIN(before, after);
    for (int column = 0; kept && column < sprites_column_count(sprites); column++) {
        const Chunk *edge = *sprites_slot(sprites, column, kept - 1);
        if (edge && edge->rows != block_rows(count, kept - 1) &&
            !rows_own(sprites, column, kept - 1, edge->type))
            return false;
    }
    return true;
}

size_t rows_take_oldest(Sprites *sprites) {
    size_t row = sprites->queue ? sprites->queue->items[sprites->oldest] : sprites->oldest;
    sprites->oldest = sprites->oldest + 1 < sprites->count ? sprites->oldest + 1 : 0;
    return row;
}

bool rows_extend(Sprites *sprites, size_t added) {
    size_t count = sprites->count;
    if (added && (sprites->queue || sprites->oldest)) {
        List *queue = list_create(count + added);
        if (!queue)
            return false;
        for (size_t i = 0; i < queue->count; i++)
            queue->items[i] = (uint32_t)(i < count ? rows_take_oldest(sprites) : i);
        rows_set_queue(sprites, queue);
    }
    return rows_resize(sprites, count + added);
}

void rows_set_queue(Sprites *sprites, const List *queue) {
    mem_release(sprites->queue);
    sprites->queue = queue;
    sprites->oldest = 0;
}

Rows *rows_of(const Sprites *sprites, Column column) {
    Rows *rows = rows_create(sprites->count, sprites_width(sprites, column));
    for (size_t i = 0; rows && i < blocks_for(rows->count); i++)
        rows->chunks[i] = mem_retain(*sprites_slot(sprites, column, i));
    return rows;
}

static void set_chunks(Sprites *sprites, Column column, const Rows *rows) {
    for (size_t i = 0; i < blocks_for(sprites->count); i++) {
        Chunk **slot = sprites_slot(sprites, column, i);
        mem_release(*slot);
        *slot = rows ? mem_retain(rows->chunks[i]) : NULL;
    }
}

void rows_adopt(Sprites *sprites, Column column, const Rows *rows) {
    if (rows || sprites_has(sprites, column))
        set_chunks(sprites, column, rows);
    set_width(sprites, column, rows ? rows->width : 0);
}

bool rows_take(Sprites *sprites, Column column, Rows *rows) {
    if (rows)
        rows_adopt(sprites, column, rows);
    mem_release(rows);
    return rows;
}

void rows_zero(Sprites *sprites, Column column) {
    set_chunks(sprites, column, NULL);
}

// Whether the chunk that a run begins can stand as a block's own, with no copy.
static bool fills_block(const Sprites *sprites, Selection selection, RowRun run,
                        const Chunk *from) {
    return !selection.indices && run.index % BLOCK_ROWS == 0 && run.row % BLOCK_ROWS == 0 &&
           from->rows == block_rows(sprites->count, run.row / BLOCK_ROWS);
}

static bool write_runs(Sprites *sprites, Column column, Selection selection, const Rows *rows,
                       bool copy) {
    for (RowRun run = {0}; selection_next(selection, &run);) {
        const Chunk *from = rows->chunks[run.index / BLOCK_ROWS];
        if (fills_block(sprites, selection, run, from)) {
            Chunk **slot = sprites_slot(sprites, column, run.row / BLOCK_ROWS);
            if (copy) {
                mem_release(*slot);
                *slot = mem_retain(from);
            }
            run.count = from->rows;
            continue;
        }
        Chunk *to = rows_own(sprites, column, run.row / BLOCK_ROWS, from->type);
        if (!to)
            return false;
        if (copy)
            chunk_copy(to, run.row % BLOCK_ROWS, from, run.index % BLOCK_ROWS, run.count);
    }
    return true;
}

bool rows_reserve(Sprites *sprites, Column column, Selection selection, const Rows *rows) {
    sprites->stats.valid = false; // a copied chunk has no stats
    return write_runs(sprites, column, selection, rows, false);
}

bool rows_write(Sprites *sprites, Column column, Selection selection, const Rows *rows) {
    return write_runs(sprites, column, selection, rows, true);
}

bool rows_write_run(Sprites *sprites, Column column, RowRun run, const double *values) {
    Chunk *chunk = rows_own(sprites, column, run.row / BLOCK_ROWS, CHUNK_F8);
    if (chunk)
        chunk_write(chunk, run.row % BLOCK_ROWS, run.count, values);
    return chunk;
}

bool rows_fill(Sprites *sprites, Column column, Selection selection, double value) {
    if (selects_all(sprites, selection)) {
        rows_adopt(sprites, column, NULL);
        sprites->shared_motion[column - COLUMN_PUBLIC_COUNT] = value;
        return true;
    }
    for (RowRun run = {0}; selection_next(selection, &run);) {
        if (!sprites_chunk(sprites, column, run.row) && sprites_shared(sprites, column) == value)
            continue;
        Chunk *chunk = rows_own(sprites, column, run.row / BLOCK_ROWS, CHUNK_F8);
        if (!chunk)
            return false;
        chunk_fill(chunk, run.row % BLOCK_ROWS, run.count, value);
    }
    return true;
}
