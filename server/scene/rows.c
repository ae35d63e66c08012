#include "server/scene/rows.h"

#include "base/vector.h"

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

bool selection_next(Selection selection, Run *run) {
    size_t index = run->index + run->count;
    if (index == selection.count)
        return false;
    size_t row = selection.indices ? selection.indices[index] : selection.first + index;
    size_t most = MIN(run_length(index, selection.count),
                      BLOCK_ROWS - MAX(index % BLOCK_ROWS, row % BLOCK_ROWS));
    *run = (Run){index, row, selection.indices ? 1 : most};
    while (run->count < most && selection.indices[index + run->count] == row + run->count)
        run->count++;
    return true;
}

static void fill_chunk(Chunk *chunk, size_t row, size_t count, double value) {
    double values[RUN_ROWS * 3];
    for (size_t i = 0; i < MIN(count, RUN_ROWS) * chunk->width; i++)
        values[i] = value;
    for (size_t done = 0; done < count; done += RUN_ROWS)
        chunk_write(chunk, row + done, run_length(done, count), values);
}

// The block's chunk, of the block's length, unshared, and precise enough to hold `type`.
static Chunk *own(Sprites *sprites, Column column, size_t block, ChunkType type) {
    Chunk **slot = &sprites->blocks[block].chunks[column], *old = *slot;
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
    fill_chunk(chunk, kept, rows - kept, sprites_shared(sprites, column));
    sprites->widths[column] = (uint8_t)width;
    mem_release(old);
    return *slot = chunk;
}

bool rows_resize(Sprites *sprites, size_t count) {
    size_t before = blocks_for(sprites->count), after = blocks_for(count);
    if (count == sprites->count)
        return true;
    Block *blocks = mem_resize(sprites->blocks, after * sizeof(Block));
    if (!blocks)
        return false;
    for (size_t i = before; i < after; i++)
        blocks[i] = (Block){0};
    for (size_t i = after; i < before; i++)
        for (int column = 0; column < COLUMN_COUNT; column++)
            mem_release(blocks[i].chunks[column]);
    sprites->blocks = blocks;
    sprites->count = count;
    size_t edge = MIN(before, after);
    for (int column = 0; edge && column < COLUMN_COUNT; column++) {
        const Chunk *chunk = blocks[edge - 1].chunks[column];
        if (chunk && chunk->rows != block_rows(count, edge - 1) &&
            !own(sprites, column, edge - 1, chunk->type))
            return false;
    }
    return true;
}

size_t rows_take_oldest(Sprites *sprites) {
    size_t row = sprites->queue ? sprites->queue->items[sprites->oldest] : sprites->oldest;
    sprites->oldest = sprites->oldest + 1 < sprites->count ? sprites->oldest + 1 : 0;
    return row;
}

// Keeps the rows' ages in order as the `doomed` ones, if any, go and `added` ones come.
static bool requeue(Sprites *sprites, const uint8_t *doomed, size_t added) {
    if (!sprites->queue && !sprites->oldest)
        return true;
    size_t count = sprites->count, kept = 0, *numbers = mem_alloc(count * sizeof *numbers);
    for (size_t row = 0; numbers && row < count; row++)
        numbers[row] = doomed && doomed[row] ? SIZE_MAX : kept++;
    List *queue = numbers ? list_create(kept + added) : NULL;
    for (size_t i = 0; queue && i < queue->count;) {
        size_t number = i < kept ? numbers[rows_take_oldest(sprites)] : i;
        if (number != SIZE_MAX)
            queue->items[i++] = (uint32_t)number;
    }
    mem_release(numbers);
    mem_release(sprites->queue);
    sprites->queue = queue;
    sprites->oldest = 0;
    return queue;
}

bool rows_extend(Sprites *sprites, size_t added) {
    return !added ||
           (requeue(sprites, NULL, added) && rows_resize(sprites, sprites->count + added));
}

static void set_chunks(Sprites *sprites, Column column, const Rows *rows) {
    for (size_t i = 0; i < blocks_for(sprites->count); i++) {
        mem_release(sprites->blocks[i].chunks[column]);
        sprites->blocks[i].chunks[column] = rows ? mem_retain(rows->chunks[i]) : NULL;
    }
}

void rows_adopt(Sprites *sprites, Column column, const Rows *rows) {
    if (rows || sprites->widths[column])
        set_chunks(sprites, column, rows);
    sprites->widths[column] = rows ? (uint8_t)rows->width : 0;
}

void rows_zero(Sprites *sprites, Column column) {
    set_chunks(sprites, column, NULL);
}

static bool write_runs(Sprites *sprites, Column column, Selection selection, const Rows *rows,
                       bool copy) {
    for (Run run = {0}; selection_next(selection, &run);) {
        const Chunk *from = rows->chunks[run.index / BLOCK_ROWS];
        Chunk *to = own(sprites, column, run.row / BLOCK_ROWS, from->type);
        if (!to)
            return false;
        if (copy)
            chunk_copy(to, run.row % BLOCK_ROWS, from, run.index % BLOCK_ROWS, run.count);
    }
    return true;
}

bool rows_reserve(Sprites *sprites, Column column, Selection selection, const Rows *rows) {
    sprites->totals.valid = false; // a copied chunk has no summary
    return write_runs(sprites, column, selection, rows, false);
}

bool rows_write(Sprites *sprites, Column column, Selection selection, const Rows *rows) {
    return write_runs(sprites, column, selection, rows, true);
}

bool rows_write_run(Sprites *sprites, Column column, Run run, const double *values) {
    Chunk *chunk = own(sprites, column, run.row / BLOCK_ROWS, CHUNK_F8);
    if (chunk)
        chunk_write(chunk, run.row % BLOCK_ROWS, run.count, values);
    return chunk;
}

bool rows_fill(Sprites *sprites, Column column, Selection selection, double value) {
    if (selects_all(sprites, selection)) {
        rows_adopt(sprites, column, NULL);
        sprites->past[column - COLUMN_PUBLIC_COUNT] = value;
        return true;
    }
    for (Run run = {0}; selection_next(selection, &run);) {
        if (!sprites_chunk(sprites, column, run.row) && sprites_shared(sprites, column) == value)
            continue;
        Chunk *chunk = own(sprites, column, run.row / BLOCK_ROWS, CHUNK_F8);
        if (!chunk)
            return false;
        fill_chunk(chunk, run.row % BLOCK_ROWS, run.count, value);
    }
    return true;
}

// Copies the selected rows of `from` to the rows of `to` from `first` on.
static bool gather_column(Sprites *to, size_t first, const Sprites *from, Selection kept,
                          Column column) {
    for (Run run = {0}; selection_next(kept, &run);) {
        const Chunk *source = sprites_chunk(from, column, run.row);
        size_t row = first + run.index;
        if (!source && !sprites_chunk(to, column, row))
            continue;
        Chunk *chunk = own(to, column, row / BLOCK_ROWS,
                           column >= COLUMN_PUBLIC_COUNT ? CHUNK_F8
                           : source                      ? source->type
                                                         : CHUNK_F4);
        if (!chunk)
            return false;
        if (source)
            chunk_copy(chunk, row % BLOCK_ROWS, source, run.row % BLOCK_ROWS, run.count);
    }
    return true;
}

bool rows_remove(Sprites *sprites, const uint8_t *doomed) {
    const uint8_t *earliest = memchr(doomed, 1, sprites->count);
    if (!earliest)
        return true;
    // The blocks before the first doomed row stay as they are.
    size_t first = (size_t)(earliest - doomed) / BLOCK_ROWS * BLOCK_ROWS, count = 0;
    size_t *kept = mem_alloc((sprites->count - first) * sizeof *kept);
    Sprites *before = kept ? sprites_copy(sprites) : NULL;
    for (size_t row = first; before && row < sprites->count; row++) {

        if (!doomed[row])
            kept[count++] = row;
    }
    bool ok = before && requeue(sprites, doomed, 0) && rows_resize(sprites, first) &&
              rows_resize(sprites, first + count);
    for (int column = 0; ok && column < COLUMN_COUNT; column++)
        ok = !before->widths[column] ||
             gather_column(sprites, first, before, (Selection){0, count, kept}, column);

    mem_release(before);
    mem_release(kept);
    return ok;
}
