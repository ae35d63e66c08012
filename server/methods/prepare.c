// Turns decoded arrays into what objects hold.
#include "server/methods/families.h"

#include "base/color.h"

const Column COLUMN_OF_KEY[SPRITES_COUNT] = {
    COLUMN_POSITION, COLUMN_SIZE,  COLUMN_SIZE,     COLUMN_COLOR, COLUMN_ROTATION,
    COLUMN_SPIN,     COLUMN_FRAME, COLUMN_LIFETIME, COLUMN_VALUE, COLUMN_DRIFT,
};

int key_of_column(const Sprites *sprites, Column column) {
    int key = 0;
    while (COLUMN_OF_KEY[key] != column)
        key++;
    return key == SPRITES_SIZE && sprites->sizes_px ? SPRITES_SIZE_PX : key;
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
        double values[RUN_ROWS * 3];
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
    ChunkType type = array->kind == 'f' && array->item_size == 4 ? CHUNK_F4 : CHUNK_F8;
    bool ready = array->kind == 'f' && !array->swapped && array->shape[1] == (size_t)width;
    // A column that is nearly all of a large message stays where it was received.
    if (ready && array->in_message && size >= 1 << 18 && size > source->size / 10 * 9 &&
        source->bytes)
        return chunk_borrow(type, width, rows, array->data + first * row_size, source->bytes);
    Chunk *chunk = chunk_create(type, width, rows);
    if (chunk && ready)
        memcpy(chunk->data, array->data + first * row_size, rows * row_size);
    else if (chunk)
        convert_numbers(array, first, chunk);
    return chunk;
}

static bool prepare_column(Arg *arg, int key, const Source *source, Error *error) {
    const Array *array = &arg->array;
    bool vector = key == SPRITES_POSITION || key == SPRITES_DRIFT, color = key == SPRITES_COLOR;
    int width = vector ? 3 : color ? 1 : (int)array->shape[1];
    Rows *rows = arena_hold(source->arena, rows_create(array->shape[0], width));
    if (!rows)
        return NO_MEMORY(error);
    for (size_t block = 0; block < blocks_for(rows->count); block++) {
        size_t count = block_rows(rows->count, block);
        Chunk *chunk =
            color ? chunk_create(CHUNK_COLOR, 1, count) : number_chunk(array, width, block, source);
        rows->chunks[block] = chunk;
        if (!chunk)
            return NO_MEMORY(error);
        if (color &&
            !read_colors(array, block * BLOCK_ROWS, count, "sprites.color", chunk->data, error))
            return false;
    }
    arg->prepared = rows;
    return true;
}

bool prepare_columns(Arg *columns, size_t count, const Source *source, Error *error) {
    if (count > SPRITES_SIZE_PX &&
        !check_one_size(&columns[SPRITES_SIZE], &columns[SPRITES_SIZE_PX], "sprites", error))
        return false;
    for (size_t key = 0; key < count; key++)
        if (arg_given(&columns[key]) && !prepare_column(&columns[key], (int)key, source, error))
            return false;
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

bool prepare_style(Arg *style, const Source *source, Error *error) {
    Arg *colormap = &style[STYLE_COLORMAP];
    return (!arg_given(&style[STYLE_SEQUENCE]) ||
            prepare_sequence(&style[STYLE_SEQUENCE], source, error)) &&
           (!arg_given(colormap) || colormap->count || prepare_colormap(colormap, source, error));
}
