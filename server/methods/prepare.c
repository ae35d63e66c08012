// Turns decoded arrays into what objects hold.
#include "server/methods/handlers.h"

#include "base/color.h"
#include "renderer/model/chunk_stats.h"
#include "server/methods/preview.h"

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
    // A column that is nearly all of a large message stays where it was received.
    bool borrows = ready && array->in_message && source->bytes && size >= 1 << 16 &&
                   size > source->size / 10 * 9;
    const uint8_t *sent = array->data + first * row_size;
    Chunk *chunk = borrows ? chunk_borrow(type, width, rows, sent, source->bytes)
                           : chunk_create(type, width, rows);
    if (!chunk)
        return NULL;
    if (!ready)
        convert_numbers(array, first, chunk);
    else if (!borrows)
        memcpy(chunk->data, sent, rows * row_size);
    if (ready && source->preview)
        preview_apply(source->preview, sent, chunk);
    return chunk;
}

// A small chunk may well be replaced before any frame needs its summary. A large one has it made
// here: off the network thread, and while the rows are still in the cache.
static void summarize_if_large(Chunk *chunk, size_t count) {
    if (count >= BLOCK_ROWS)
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
        summarize_if_large(rows->chunks[block], rows->count);
    }
    column->rows = rows;
    return true;
}

static bool prepare_colors(Prepared *column, const Array *array, const Source *source,
                           Error *error) {
    Rows *rows = arena_hold(source->arena, rows_create(array->shape[0], 1));
    if (!rows)
        return NO_MEMORY(error);
    for (size_t block = 0; block < blocks_for(rows->count); block++) {
        size_t count = block_rows(rows->count, block);
        Chunk *chunk = rows->chunks[block] = chunk_create(CHUNK_COLOR, 1, count);
        if (!chunk)
            return NO_MEMORY(error);
        if (!read_colors(array, block * BLOCK_ROWS, count, "sprites.color", chunk->data, error))
            return false;
        summarize_if_large(chunk, rows->count);
    }
    column->rows = rows;
    return true;
}

static bool prepare_column(Arg *arg, int key, const Source *source, Error *error) {
    Prepared *column = arena_alloc(source->arena, sizeof *column);
    if (!column)
        return NO_MEMORY(error);
    arg->prepared = column;
    if (key == COLUMN_TEXT)
        return prepare_texts(column, arg->value, "sprites.text", false, source, error);
    if (key == COLUMN_COLOR)
        return prepare_colors(column, &arg->array, source, error);
    int width = column_width(key == SPRITES_SIZE_PX ? COLUMN_SIZE : key);
    return prepare_numbers(column, &arg->array, width, source, error);
}

bool prepare_sprites(const Arg *sprites, const Source *source, Error *error) {
    Arg *columns = (Arg *)sprites->keys;
    if (columns &&
        !check_one_size(&columns[COLUMN_SIZE], &columns[SPRITES_SIZE_PX], "sprites", error))
        return false;
    for (uint64_t sent = sprites->sent; columns && sent;) {
        int key = next_key(&sent);
        if (arg_given(&columns[key]) && !prepare_column(&columns[key], key, source, error))
            return false;
    }
    return true;
}

bool prepare_indices(Arg *indices, const Source *source, Error *error) {
    if (!arg_given(indices))
        return true;
    size_t count = indices->array.shape[0],
           *rows = arena_alloc(source->arena, count * sizeof *rows);
    if (!rows)
        return NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        double row;
        array_read(&indices->array, i, 1, &row);
        rows[i] = (size_t)MIN(row, 0x1p62);
    }
    indices->prepared = rows;
    return true;
}

bool check_indices(const Arg *indices, size_t count, Error *error) {
    const size_t *rows = indices->prepared;
    for (size_t i = 0; i < indices->array.shape[0]; i++)
        if (rows[i] >= count)
            return INVALID(error, "indices: %zu is out of range; the object has %zu rows", rows[i],
                           count);
    return true;
}

static bool prepare_sequence(Arg *arg, const Source *source, Error *error) {
    if (!arg->array.shape[0])
        return INVALID(error, "style.sequence: expected at least one frame, got none");
    List *list = arena_hold(source->arena, list_create(arg->array.shape[0]));
    for (size_t i = 0; list && i < list->count; i++) {
        double frame;
        array_read(&arg->array, i, 1, &frame);
        list->items[i] = (uint32_t)frame;
    }
    arg->prepared = list;
    return list || NO_MEMORY(error);
}

static bool prepare_colormap(Arg *arg, const Source *source, Error *error) {
    size_t count = arg->array.shape[0];
    uint32_t *colors = arena_alloc(source->arena, count * sizeof *colors);
    if (colors && !read_colors(&arg->array, 0, count, "style.colormap", colors, error))
        return false;
    arg->prepared = colors ? arena_hold(source->arena, colormap_create(colors, count)) : NULL;
    return arg->prepared || NO_MEMORY(error);
}

static bool prepare_text(Arg *arg, const Source *source, Error *error) {
    StringTable *texts = texts_create(1, arg->text.size);
    if (texts)
        texts_add(texts, arg->text);
    return prepare_block(arg, texts, source, error);
}

bool prepare_style(const Arg *style, const Source *source, Error *error) {
    for (uint64_t sent = style->sent; sent && !error->code;) {
        int key = next_key(&sent);
        Arg *arg = (Arg *)&style->keys[key];
        if (!arg_given(arg))
            continue;
        if (STYLE_MEMBERS[key].type == MEMBER_TEXT)
            prepare_block(arg, text_copy(arg->text), source, error);
        else if (key == STYLE_SEQUENCE)
            prepare_sequence(arg, source, error);
        else if (key == STYLE_COLORMAP && !arg->count)
            prepare_colormap(arg, source, error);
        else if (key == STYLE_TEXT)
            prepare_text(arg, source, error);
        else if (key == STYLE_WHERE)
            prepare_where(arg, source, error);
    }
    return !error->code;
}
