// Turns the keys of `sprites`, `indices` and `style` into what objects hold.
#include "base/color.h"
#include "server/methods/handlers.h"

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

static bool prepare_text(Arg *arg, const Source *source, Error *error) {
    StringTable *texts = texts_create(1, arg->text.size);
    if (texts)
        texts_add(texts, arg->text);
    return prepare_block(arg, texts, source, error);
}

static bool prepare_colormap_with_extremes(Arg *arg, const Source *source, Error *error) {
    Arg colors = arg->keys[0];
    if (!prepare_colormap(&colors, source, error))
        return false;
    for (Extreme extreme = 0; extreme < EXTREME_COUNT; extreme++)
        if (arg_given(&arg->keys[1 + extreme]))
            colormap_set_extreme((List *)colors.prepared, extreme,
                                 color_pack(arg->keys[1 + extreme].number));
    arg->prepared = colors.prepared;
    return true;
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
        else if (key == STYLE_COLORMAP && arg->count == COLORMAP_AS_LIST)
            prepare_colormap(arg, source, error);
        else if (key == STYLE_COLORMAP && arg->count == COLORMAP_AS_MAP)
            prepare_colormap_with_extremes(arg, source, error);
        else if (key == STYLE_TEXT)
            prepare_text(arg, source, error);
        else if (key == STYLE_WHERE)
            prepare_where(arg, source, error);
    }
    return !error->code;
}
