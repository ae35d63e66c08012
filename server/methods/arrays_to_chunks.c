// Turns decoded arrays of numbers and colours into chunks.
#include "server/methods/handlers.h"

#include "base/color.h"
#include "renderer/model/chunk_stats.h"
#include "server/methods/streaming_stats.h"

enum { HUGE_MESSAGE = 64 << 20 };

bool prepare_block(Arg *arg, const void *block, const Source *source, Error *error) {
    arg->prepared = arena_hold(source->arena, block);
    return arg->prepared || NO_MEMORY(error);
}

static bool read_colors(const Array *array, size_t first, size_t count, const char *path,
                        uint32_t *colors, Error *error) {
    size_t width = array->shape[1];
    const uint8_t *bytes = array->data + first * width;
    if (array_is(array, 'u', 1) && width == 4) {
        memcpy(colors, bytes, count * 4);
        return true;
    }
    for (size_t i = 0; i < count; i++, bytes += 3) {
        double rgba[4];
        if (array_is(array, 'u', 1))
            colors[i] = COLOR_ALPHA | (uint32_t)(bytes[2] << 16 | bytes[1] << 8 | bytes[0]);
        else if (array_read_color(array, first + i, path, rgba, error))
            colors[i] = color_pack(rgba);
        else
            return false;
    }
    return true;
}

static void convert_numbers(const Array *array, size_t first, Chunk *chunk) {
    size_t width = array->shape[1];
    for (size_t row = 0; row < chunk->rows; row += RUN_ROWS) {
        double values[RUN_ROWS * MOST_WIDTH];
        size_t count = run_length(row, chunk->rows);
        array_read(array, (first + row) * width, count * width, values);
        for (size_t i = count; width < chunk->width && i-- > 0;) { // z = 0
            values[3 * i + 2] = 0;
            values[3 * i + 1] = values[2 * i + 1];
            values[3 * i] = values[2 * i];
        }
        chunk_write(chunk, row, count, values);
    }
}

static Chunk *number_chunk(const Array *array, int width, size_t block, const Source *source) {
    size_t first = block * BLOCK_ROWS, rows = block_rows(array->shape[0], block);
    size_t row_size = array->shape[1] * array->item_size, size = array->shape[0] * row_size;
    bool single = array->kind == 'f' ? array->item_size == 4 : array->kind == 'b';
    ChunkType type = single ? CHUNK_F4 : CHUNK_F8;
    bool ready = array->kind == 'f' && !array->swapped && array->shape[1] == (size_t)width;
    // A column that is nearly all of a large message stays where it was received, and holds the
    // rest too. Less will do where a copy would be made in fresh pages, or would soon be replaced.
    size_t most = source->size / 10 * (source->updates ? 5 : source->size < HUGE_MESSAGE ? 9 : 7);
    bool borrows = ready && array->in_message && source->bytes && size >= 1 << 16 &&
                   (source->for_mirror || size > most);
    const uint8_t *sent = array->data + first * row_size;
    Chunk *chunk = borrows ? chunk_borrow(type, width, rows, sent, source->bytes)
                           : chunk_create(type, width, rows);
    if (!chunk)
        return NULL;
    if (!ready)
        convert_numbers(array, first, chunk);
    else if (!borrows)
        memcpy(chunk->data, sent, rows * row_size);
    if (ready && source->early_stats)
        streaming_stats_apply(source->early_stats, sent, chunk);
    return chunk;
}

// A small chunk may well be replaced before any frame needs its stats. A large one has them
// computed here: off the network thread, and while the rows are still in the cache.
static void update_stats_if_large(Chunk *chunk, size_t count, const Source *source) {
    if (count >= BLOCK_ROWS && !source->for_mirror)
        chunk_update_stats(chunk);
}

bool prepare_numbers(Prepared *column, const Array *array, int width, const Source *source,
                     Error *error) {
    width = width == AS_SENT ? (int)array->shape[1] : width;
    Rows *rows = arena_hold(source->arena, rows_create(array->shape[0], width));
    if (!rows)
        return NO_MEMORY(error);
    for (size_t block = 0; block < blocks_for(rows->count); block++) {
        rows->chunks[block] = number_chunk(array, width, block, source);
        if (!rows->chunks[block])
            return NO_MEMORY(error);
        update_stats_if_large(rows->chunks[block], rows->count, source);
    }
    column->rows = rows;
    return true;
}

bool prepare_colors(Prepared *column, const Array *array, const Source *source, Error *error) {
    Rows *rows = arena_hold(source->arena, rows_allocate(CHUNK_COLOR, 1, array->shape[0]));
    if (!rows)
        return NO_MEMORY(error);
    for (size_t block = 0; block < blocks_for(rows->count); block++) {
        Chunk *chunk = rows->chunks[block];
        if (!read_colors(array, block * BLOCK_ROWS, chunk->rows, "sprites.color", chunk->data,
                         error))
            return false;
        update_stats_if_large(chunk, rows->count, source);
    }
    column->rows = rows;
    return true;
}

bool prepare_colormap(Arg *arg, const Source *source, Error *error) {
    size_t count = arg->array.shape[0];
    uint32_t *colors = arena_alloc(source->arena, count * sizeof *colors);
    if (colors && !read_colors(&arg->array, 0, count, "style.colormap", colors, error))
        return false;
    return prepare_block(arg, colors ? colormap_create(colors, count) : NULL, source, error);
}
