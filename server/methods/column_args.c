#include "server/methods/column_args.h"

#include "server/scene/data_columns.h"
#include "server/scene/row_removal.h"

#include <stdio.h>

typedef struct Path {
    char text[96];
} Path;

static Path path_of(bool data, Text name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s.%s", data ? "data" : "sprites", text_show(name).text);
    return path;
}

static Path sent_path(const SentColumn *sent) {
    return sent->key == OF_KEYS ? (Path){"keys"} : path_of(sent->key == OF_DATA, sent->name);
}

static Path column_path(const Sprites *sprites, Column column) {
    const DataColumn *data_column = sprites_data_column(sprites, column);
    return path_of(data_column,
                   data_column ? *data_column->name : text_of(column_key(sprites, column)));
}

static Column column_of_key(int key) {
    return key == SPRITES_SIZE_PX ? COLUMN_SIZE : (Column)key;
}

// False for data that the object lacks.
static bool find_column(const Sprites *sprites, const SentColumn *sent, Column *column) {
    bool data = sent->key == OF_DATA || sent->key == OF_KEYS;
    *column = data ? sprites_find_data(sprites, sent->name) : column_of_key(sent->key);
    return !data || *column;
}

static const SentColumn *first_given(const Columns *columns) {
    const SentColumn *sent = columns->sent;
    while (!sent->prepared)
        sent++;
    return sent;
}

static bool add_sent(Columns *columns, SentColumn sent, Error *error) {
    *columns->end++ = sent;
    if (!sent.prepared)
        return true;
    size_t count = sent.prepared->rows->count;
    if (columns->any && count != columns->count)
        return INVALID(error, "%s: %zu rows, but %s has %zu", sent_path(&sent).text, count,
                       text_show(first_given(columns)->name).text, columns->count);
    columns->count = count;
    columns->any = true;
    return true;
}

bool columns_read(Columns *columns, const Sprites *sprites, const Arg *args, Error *error) {
    const Arg *map = &args[EDIT_SPRITES], *data = &args[EDIT_DATA];
    memset(columns, 0, offsetof(Columns, sent));
    columns->end = columns->sent;
    columns->sizes_px = sprites->sizes_px;
    columns->any_data = arg_sent(data);
    columns->drops_data = data->state == ARG_NIL;
    bool sized =
        map->keys && (map->keys[COLUMN_SIZE].prepared || map->keys[SPRITES_SIZE_PX].prepared);
    for (uint64_t keys = map->sent; map->keys && keys;) {
        int key = next_key(&keys);
        Column column = column_of_key(key);
        const Prepared *prepared = map->keys[key].prepared;
        bool px = key == SPRITES_SIZE_PX;
        if (column == COLUMN_SIZE && !prepared && (sized || px != sprites->sizes_px))
            continue; // nil under the name that is not in use
        if (column == COLUMN_SIZE)
            columns->sizes_px = px;
        *(prepared ? &columns->given : &columns->dropped) |= 1U << column;
        if (!add_sent(columns, (SentColumn){prepared, key, text_of(SPRITES_KEYS[key].name)}, error))
            return false;
    }
    for (int i = 0; arg_given(data) && i < data->count; i++) {
        const NamedArg *entry = &data->entries[i];
        if (!add_sent(columns, (SentColumn){entry->arg.prepared, OF_DATA, entry->name}, error))
            return false;
    }
    return !(columns->dropped & 1U << COLUMN_POSITION) ||
           INVALID(error, "sprites.position: required, so it cannot be nil");
}

bool columns_check_position(const Columns *columns, Error *error) {
    return columns->given & 1U << COLUMN_POSITION ||
           INVALID(error, "sprites.position: required, but missing");
}

static bool is_public(Column column) {
    return column < COLUMN_PUBLIC_COUNT || column >= COLUMN_COUNT;
}

// Finds a column of the object that the call does not give, nor, if that will do, drop.
static bool find_unsent(const Sprites *sprites, const Columns *columns, bool or_drop,
                        Column *unsent) {
    for (*unsent = 0; (int)*unsent < sprites_column_count(sprites); ++*unsent) {
        if (!is_public(*unsent) || !sprites_has(sprites, *unsent) ||
            sprites_is_implicit(sprites, *unsent))
            continue;
        bool sent = or_drop && columns->drops_data && *unsent >= COLUMN_COUNT;
        for (const SentColumn *item = columns->sent; !sent && item < columns->end; item++) {
            Column column;
            sent = find_column(sprites, item, &column) && column == *unsent &&
                   (item->prepared || or_drop);
        }
        if (!sent)
            return true;
    }
    return false;
}

static void drop_column(Sprites *sprites, Column column) {
    if (column >= COLUMN_COUNT) {
        data_drop(sprites, column);
        return;
    }
    rows_release_column(sprites, column);
    rows_adopt(sprites, column, NULL);
    if (column == COLUMN_TEXT) {
        mem_release(sprites->texts);
        sprites->texts = NULL;
    }
}

static void drop_data(Sprites *sprites) {
    while (sprites->data_count)
        data_drop(sprites, sprites_column_count(sprites) - 1);
}

// Implicit columns stay as long as some rows do.
static void drop_all(Sprites *sprites, bool keeps_rows) {
    for (int column = 0; column < COLUMN_PUBLIC_COUNT; column++)
        if (!keeps_rows || !sprites_is_implicit(sprites, column))
            drop_column(sprites, column);
    drop_data(sprites);
}

static bool resize(Sprites *sprites, const Columns *columns, Error *error) {
    Column unsent;
    if (!(columns->given & 1U << COLUMN_POSITION))
        return INVALID(error, "%s: %zu rows, but position has %zu",
                       sent_path(first_given(columns)).text, columns->count, sprites->count);
    if (sprites->count && columns->count && find_unsent(sprites, columns, true, &unsent))
        return INVALID(error,
                       "%s: the object goes from %zu rows to %zu, so this column must be sent too, "
                       "or set to nil",
                       column_path(sprites, unsent).text, sprites->count, columns->count);
    drop_all(sprites, sprites->count && columns->count);
    rows_set_queue(sprites, NULL);
    return columns->count < sprites->count
               ? rows_remove(sprites, (RemovedRows){.end = columns->count})
               : rows_resize(sprites, columns->count);
}

bool columns_check_all_sent(const Sprites *sprites, const Columns *columns, const char *key,
                            Error *error) {
    Column unsent;
    return !find_unsent(sprites, columns, true, &unsent) ||
           INVALID(error, "%s: the key %s is new, so this column must be sent too%s",
                   column_path(sprites, unsent).text, key,
                   unsent == COLUMN_POSITION ? "" : ", or set to nil");
}

void columns_discard_replaced(Sprites *sprites, const Columns *columns) {
    Column column;
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        if (find_column(sprites, sent, &column))
            rows_zero(sprites, column);
}

// Makes the column exist, of the kind that was sent.
static bool put_column(Sprites *sprites, const SentColumn *sent, Column *column, Error *error) {
    const Prepared *prepared = sent->prepared;
    if (!find_column(sprites, sent, column)) {
        if (sprites->data_count == MOST_DATA)
            return FAIL(error, ERROR_LIMIT_EXCEEDED, "%s: an object has at most %d data columns",
                        sent_path(sent).text, MOST_DATA);
        *column = data_add(sprites, sent->name);
        if (!*column)
            return false;
    }
    DataColumn *data_column = sprites_data_column(sprites, *column);
    if (*column >= COLUMN_COUNT) {
        data_column->integers = prepared->integers;
        data_column->coded = prepared->coded;
        data_column->times = prepared->times;
    } else {
        rows_release_column(sprites, *column);
        sprites->widths[*column] = (uint8_t)prepared->rows->width;
    }
    if (data_column || *column == COLUMN_TEXT) {
        const StringTable **texts = column_texts(sprites, *column);
        mem_release(*texts);
        *texts = mem_retain(prepared->texts);
    }
    return true;
}

bool columns_replace(Sprites *sprites, const Columns *columns, Error *error) {
    if (columns->any && columns->count != sprites->count && !resize(sprites, columns, error))
        return false;
    if (columns->drops_data)
        drop_data(sprites);
    Column column;
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        if (!sent->prepared && find_column(sprites, sent, &column))
            drop_column(sprites, column);
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++) {
        if (!sent->prepared)
            continue;
        if (!put_column(sprites, sent, &column, error))
            return false;
        rows_adopt(sprites, column, sent->prepared->rows);
    }
    sprites->sizes_px = columns->sizes_px;
    return true;
}

static bool check_texts(const StringTable *own, const SentColumn *sent, Error *error) {
    const StringTable *texts = sent->prepared->texts;
    if (sent->prepared->rows->count && !own != !texts)
        return INVALID(error, "%s: %s, but the object's column holds %s", sent_path(sent).text,
                       texts ? "texts" : "numbers", own ? "texts" : "numbers");
    return !own || !texts || own->count + texts->count <= MOST_TEXTS ||
           FAIL(error, ERROR_LIMIT_EXCEEDED, "%s: a column has at most %d distinct texts",
                sent_path(sent).text, MOST_TEXTS);
}

bool columns_check_fit(const Sprites *sprites, const Columns *columns, Error *error) {
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++) {
        Column column;
        if (!sent->prepared)
            continue;
        if (!find_column(sprites, sent, &column) || !sprites_has(sprites, column) ||
            (column == COLUMN_SIZE && columns->sizes_px != sprites->sizes_px))
            return INVALID(error, "%s: the object has no such column; send it whole first",
                           sent_path(sent).text);
        if (sent->prepared->rows->width != sprites_width(sprites, column))
            return INVALID(error, "%s: %d numbers a row, but the object's column has %d",
                           sent_path(sent).text, sent->prepared->rows->width,
                           sprites_width(sprites, column));
        if (sent->prepared->times && !sprites_data_column(sprites, column)->times)
            return INVALID(error, "%s: times, but the object's column holds none",
                           sent_path(sent).text);
        bool may_hold_texts = column == COLUMN_TEXT || column >= COLUMN_COUNT;
        if (may_hold_texts && !check_texts(*column_texts(sprites, column), sent, error))
            return false;
    }
    return true;
}

bool columns_match(Sprites *sprites, const Columns *columns, Error *error) {
    Column column;
    if (sprites->count) {
        if (columns->count && find_unsent(sprites, columns, false, &column))
            return INVALID(error, "%s: missing, but the object has this column",
                           column_path(sprites, column).text);
        return columns_check_fit(sprites, columns, error);
    }
    drop_all(sprites, false);
    sprites->sizes_px = columns->sizes_px;
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        if (sent->prepared && !put_column(sprites, sent, &column, error))
            return false;
    return true;
}

bool columns_reserve(Sprites *sprites, const Columns *columns, Selection selection) {
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        if (!rows_reserve(sprites, column_of_key(sent->key), selection, sent->prepared->rows))
            return false;
    return true;
}

bool columns_may_crowd_texts(const Sprites *sprites, const Columns *columns) {
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++) {
        Column column;
        if (!sent->prepared || !sent->prepared->texts || !find_column(sprites, sent, &column))
            continue;
        const StringTable *own = *column_texts(sprites, column);
        if (own && own->count + sent->prepared->texts->count > texts_room(sprites))
            return true;
    }
    return false;
}

bool columns_write(Sprites *sprites, const Columns *columns, Selection selection) {
    for (const SentColumn *sent = columns->sent; selection.count && sent < columns->end; sent++) {
        const Prepared *prepared = sent->prepared;
        Column column;
        if (!prepared || !find_column(sprites, sent, &column))
            continue;
        if (!rows_clear_tweens(sprites, column, selection))
            return false;
        if (column >= COLUMN_COUNT)
            sprites_data_column(sprites, column)->integers &= prepared->integers;
        if (prepared->texts
                ? !rows_write_texts(sprites, column, selection, prepared->rows, prepared->texts)
                : !rows_write(sprites, column, selection, prepared->rows))
            return false;
    }
    return true;
}

bool columns_take_all(const Columns *columns, Sprites *holder, Arena *arena, Error *error) {
    Column column;
    if (holder->count && find_unsent(holder, columns, false, &column))
        return INVALID(error, "%s: missing, but an earlier part has this column",
                       column_path(holder, column).text);
    for (const SentColumn *sent = columns->sent; holder->count && sent < columns->end; sent++) {
        Prepared *prepared = (Prepared *)sent->prepared;
        if (!prepared || !find_column(holder, sent, &column))
            continue;
        const DataColumn *data_column = sprites_data_column(holder, column);
        if (data_column && data_column->texts && !data_column->coded &&
            !data_sort_texts(holder, column))
            return false;
        const StringTable *texts =
            data_column || column == COLUMN_TEXT ? *column_texts(holder, column) : NULL;
        *prepared =
            (Prepared){arena_hold(arena, rows_of(holder, column)),
                       arena_hold(arena, mem_retain(texts)), data_column && data_column->integers,
                       data_column && data_column->coded, data_column && data_column->times};
        if (!prepared->rows || (texts && !prepared->texts))
            return false;
    }
    return true;
}
