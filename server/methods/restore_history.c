#include "server/methods/restore_history.h"

#include "renderer/model/chunk_stats.h"
#include "server/scene/data_columns.h"

#include <stdio.h>

_Static_assert((int)HISTORY_ORDER == (int)HISTORY_COLUMN_COUNT, "each past column has a key");

// One array, run of a trail or list of names, as one message held it. It owns its references.
typedef struct Fragment {
    int key; // of `history`
    const Rows *rows;
    size_t mark, offset; // of a run
    const Text *column;  // of names
    const StringTable *names;
} Fragment;

struct History {
    DYN_ARRAY(Fragment) fragments;
};

#define EACH_FRAGMENT(fragment, history, wanted)                                                   \
    for (size_t at_ = 0; at_ < (history)->fragments.count; at_++)                                  \
        for (const Fragment *(fragment) = &(history)->fragments.items[at_];                        \
             (fragment) && (fragment)->key == (wanted); (fragment) = NULL)

static void count_references(const Fragment *fragment, bool retain) {
    count_reference(fragment->rows, retain);
    count_reference(fragment->column, retain);
    count_reference(fragment->names, retain);
}

static void history_finish(void *block) {
    History *history = block;
    for (size_t i = 0; i < history->fragments.count; i++)
        count_references(&history->fragments.items[i], false);
    DYN_ARRAY_FINISH(&history->fragments);
}

static bool add_fragment(History *history, Fragment fragment) {
    if (!DYN_ARRAY_PUSH(&history->fragments, fragment))
        return false;
    count_references(&fragment, true);
    return true;
}

bool history_extend(History **joined, const History *part) {
    if (part && !*joined && !(*joined = mem_object(sizeof(History), history_finish)))
        return false;
    for (size_t i = 0; part && i < part->fragments.count; i++)
        if (!add_fragment(*joined, part->fragments.items[i]))
            return false;
    return true;
}

// For the keys up to `order`.
static bool has_rows(const Arg *arg) {
    return arg_given(arg) && !arg->count;
}

bool history_has_only_rows(const Arg *history) {
    for (uint64_t sent = history->sent; sent;) {
        int key = next_key(&sent);
        const Arg *arg = &history->keys[key];
        if (key <= HISTORY_ORDER ? !has_rows(arg) : key != HISTORY_TRAIL && key != HISTORY_DATA)
            return false;
        for (int i = 0; key == HISTORY_DATA && i < arg->count; i++)
            if (arg_sent(&arg->entries[i].arg.keys[DATA_FORM]))
                return false;
    }
    return true;
}

// The server's own columns are doubles, but for trails and targets, which keep their precision.
static bool widen(Rows *rows) {
    for (size_t i = 0; i < blocks_for(rows->count); i++) {
        Chunk *narrow = rows->chunks[i];
        if (narrow->type == CHUNK_F8)
            continue;
        Chunk *wide = chunk_clone(narrow, CHUNK_F8);
        if (!wide)
            return false;
        rows->chunks[i] = wide;
        mem_release(narrow);
    }
    return true;
}

static bool prepare_rows(History *history, Fragment fragment, const Array *array,
                         const Source *source, Error *error) {
    const int key = fragment.key;
    const bool trail = key == HISTORY_TRAIL;
    const bool as_sent = trail || (key >= HISTORY_POSITION_TARGET && key < HISTORY_POSITION_TIMER);
    const int width = key < HISTORY_COLUMN_COUNT ? column_width(history_column(key))
                      : trail                    ? 3
                                                 : 1;
    Prepared prepared;
    if (!(key == HISTORY_COLOR_TARGET ? prepare_colors(&prepared, array, source, error)
                                      : prepare_numbers(&prepared, array, width, source, error)))
        return false;
    fragment.rows = prepared.rows;
    return (as_sent || widen((Rows *)prepared.rows)) && add_fragment(history, fragment);
}

static bool prepare_names(History *history, const NamedArg *entry, const Source *source,
                          Error *error) {
    const Arg *names = &entry->arg.keys[DATA_NAMES];
    if (!arg_given(names))
        return true;
    char path[112];
    snprintf(path, sizeof path, "history.data.%s.names", text_show(entry->name).text);
    Prepared prepared;
    const Text *column = arena_hold(source->arena, text_copy(entry->name));
    return column && prepare_texts(&prepared, names->value, path, false, source, error) &&
           add_fragment(history,
                        (Fragment){.key = HISTORY_DATA, .column = column, .names = prepared.texts});
}

bool prepare_history(Arg *map, const Source *source, Error *error) {
    if (!arg_given(map))
        return true;
    const Arg *args = map->keys, *trail = &args[HISTORY_TRAIL], *data = &args[HISTORY_DATA];
    History *history = mem_object(sizeof *history, history_finish);
    bool ok = prepare_block(map, history, source, error);
    for (int key = 0; ok && key <= HISTORY_ORDER; key++)
        ok = !has_rows(&args[key]) ||
             prepare_rows(history, (Fragment){.key = key}, &args[key].array, source, error);
    for (int i = 0; ok && i < trail->count; i++) {
        const Arg *run = trail->entries[i].arg.keys;
        Fragment fragment = {.key = HISTORY_TRAIL,
                             .mark = (size_t)run[TRAIL_RUN_MARK].number[0],
                             .offset = (size_t)run[TRAIL_RUN_OFFSET].number[0]};
        ok = prepare_rows(history, fragment, &run[TRAIL_RUN_POSITION].array, source, error);
    }
    for (int i = 0; ok && i < data->count; i++)
        ok = prepare_names(history, &data->entries[i], source, error);
    return ok || (!error->code && NO_MEMORY(error));
}

// Sets whether the key has any arrays. If it has, they must add up to a row for each sprite.
static bool find_rows(const Transaction *txn, const History *history, int key, bool *found) {
    size_t count = 0;
    *found = false;
    EACH_FRAGMENT(fragment, history, key) {
        count += fragment->rows->count;
        *found = true;
    }
    return !*found || count == txn->sprites->count ||
           INVALID(txn->error, "history.%s: %zu rows, but position has %zu", history_key(key)->name,
                   count, txn->sprites->count);
}

static bool copy_births(Sprites *sprites, Column column) {
    return sprites->widths[COLUMN_BORN] ? rows_take(sprites, column, rows_of(sprites, COLUMN_BORN))
                                        : rows_fill(sprites, column, select_all(sprites),
                                                    sprites_shared(sprites, COLUMN_BORN));
}

static bool set_column(Transaction *txn, const History *history, int key, const Arg *arg) {
    Sprites *sprites = txn->sprites;
    Column column = history_column(key);
    bool found;
    if (!find_rows(txn, history, key, &found))
        return false;
    if (found && arg->count)
        return INVALID(txn->error, "history.%s: a number, but an earlier part has rows",
                       history_key(key)->name);
    if (arg->count)
        return rows_fill(sprites, column, select_all(sprites), arg->number[0]);
    if (!found)
        return !history_key_follows_birth(key) || copy_births(sprites, column);
    const int width = sprites_width(sprites, column == COLUMN_SIZE_TARGET ? COLUMN_SIZE : column);
    bool ok = rows_take(sprites, column, rows_create(sprites->count, width));
    Selection next = {0};
    EACH_FRAGMENT(fragment, history, key) {
        if (fragment->rows->count && fragment->rows->width != width)
            return INVALID(txn->error, "history.%s: %d numbers a row, but the size has %d",
                           history_key(key)->name, fragment->rows->width, width);
        next = (Selection){next.first + next.count, fragment->rows->count, NULL};
        ok = ok && rows_write(sprites, column, next, fragment->rows);
    }
    return ok;
}

static bool fill_queue(List *queue, bool *seen, const History *history, Error *error) {
    size_t place = 0;
    EACH_FRAGMENT(fragment, history, HISTORY_ORDER)
    for (size_t i = 0; i < fragment->rows->count; i++) {
        double row = chunk_exact(fragment->rows->chunks[i / BLOCK_ROWS], i % BLOCK_ROWS).high;
        if (row >= queue->count || seen[(size_t)row])
            return INVALID(error, "history.order[%zu]: row %.15g %s", place, row,
                           row >= queue->count ? "is missing" : "comes twice");
        seen[(size_t)row] = true;
        queue->items[place++] = (uint32_t)row;
    }
    return true;
}

static bool set_order(Transaction *txn, const History *history, double oldest) {
    Sprites *sprites = txn->sprites;
    bool found, ok = find_rows(txn, history, HISTORY_ORDER, &found);
    if (ok && oldest > 0 && oldest >= (double)sprites->count)
        return INVALID(txn->error, "history.oldest: %.15g is out of range; the object has %zu rows",
                       oldest, sprites->count);
    if (ok && found) {
        List *queue = list_create(sprites->count);
        bool *seen = mem_zalloc(sprites->count * sizeof *seen);
        ok = queue && seen && fill_queue(queue, seen, history, txn->error);
        rows_set_queue(sprites, queue);
        mem_release(seen);
    }
    sprites->oldest = ok ? (size_t)oldest : 0;
    return ok;
}

// Makes the trail's next mark, of `holder` as it is now.
static bool end_mark(Trail *trail, const Sprites *holder) {
    Rows *sample = rows_of(holder, COLUMN_POSITION);
    if (sample) {
        rows_update_stats(sample);
        trail->samples[trail->count++] = sample;
    }
    return sample;
}

static bool begin_mark(Sprites *holder, const Array *marks, size_t mark, Error *error) {
    double count;
    array_read(marks, mark, 1, &count);
    if (count > (double)holder->count)
        return INVALID(error, "history.marks[%zu]: %.15g rows, but %s has only %zu", mark, count,
                       mark ? "the mark before it" : "the object", holder->count);
    return rows_resize(holder, (size_t)count);
}

// Ends marks until `mark` is the one that `holder` is becoming, or all have ended.
static bool go_to_mark(Trail *trail, Sprites *holder, const Array *marks, size_t mark,
                       Error *error) {
    while (trail->count < mark)
        if (!end_mark(trail, holder) ||
            (trail->count < marks->shape[0] && !begin_mark(holder, marks, trail->count, error)))
            return false;
    return true;
}

// `holder` goes back through the marks, so that copy-on-write shares what they have in common.
static bool fill_trail(Trail *trail, Sprites *holder, const History *history, const Array *marks,
                       Error *error) {
    if (!begin_mark(holder, marks, 0, error))
        return false;
    EACH_FRAGMENT(run, history, HISTORY_TRAIL) {
        if (run->mark < trail->count)
            return INVALID(error, "history.trail: a run of mark %zu comes after one of mark %zu",
                           run->mark, trail->count);
        if (!go_to_mark(trail, holder, marks, run->mark, error))
            return false;
        Selection rows = {run->offset, run->rows->count, NULL};
        if (rows.first > holder->count || rows.count > holder->count - rows.first)
            return INVALID(error, "history.trail: %zu rows from %zu on, but mark %zu has %zu",
                           rows.count, rows.first, run->mark, holder->count);
        if (!rows_write(holder, COLUMN_POSITION, rows, run->rows))
            return false;
    }
    return go_to_mark(trail, holder, marks, marks->shape[0], error);
}

static bool set_trail(Transaction *txn, const History *history, const Arg *marks) {
    Sprites *sprites = txn->sprites;
    size_t count = arg_given(marks) ? marks->array.shape[0] : 0;
    if (count > (size_t)sprites->style.trail)
        return INVALID(txn->error, "history.marks: %zu of them, but style.trail is %d", count,
                       sprites->style.trail);
    EACH_FRAGMENT(run, history, HISTORY_TRAIL)
    if (run->mark >= count)
        return INVALID(txn->error, "history.trail: mark %zu, but history.marks has %zu", run->mark,
                       count);
    if (!count)
        return true;
    Trail *trail = trail_create(count);
    Sprites *holder = sprites_create();
    sprites->trail = trail;
    bool ok = trail && holder && rows_resize(holder, sprites->count) &&
              rows_take(holder, COLUMN_POSITION, rows_of(sprites, COLUMN_POSITION)) &&
              fill_trail(trail, holder, history, &marks->array, txn->error);
    mem_release(holder);
    return ok;
}

static void add_texts(StringTable *texts, const StringTable *more) {
    for (size_t code = 0; code < more->count; code++)
        texts_add(texts, texts_at(more, code));
}

// Puts the names that were listed first among a column's texts.
static bool set_names(Transaction *txn, const History *history, Column column) {
    const DataColumn *data_column = sprites_data_column(txn->sprites, column);
    size_t count = data_column->texts->count, bytes = texts_bytes(data_column->texts);
    EACH_FRAGMENT(list, history, HISTORY_DATA)
    if (text_equal(*list->column, *data_column->name)) {
        count += list->names->count;
        bytes += texts_bytes(list->names);
    }
    if (count == data_column->texts->count)
        return true;
    StringTable *all = texts_create(count, bytes);
    if (!all)
        return false;
    EACH_FRAGMENT(list, history, HISTORY_DATA)
    if (text_equal(*list->column, *data_column->name))
        add_texts(all, list->names);
    add_texts(all, data_column->texts);
    if (all->count > MOST_TEXTS)
        error_set(txn->error, ERROR_LIMIT_EXCEEDED,
                  "history.data.%s.names: a column has at most %d distinct texts",
                  text_show(*data_column->name).text, MOST_TEXTS);
    const StringTable *names =
        all->count > MOST_TEXTS ? NULL : texts_packed(all, NULL, false, NULL);
    bool ok = names && data_order_texts(txn->sprites, column, names);
    mem_release(all);
    mem_release(names);
    return ok;
}

static bool holds_integers(const Sprites *sprites, Column column) {
    for (size_t row = 0; row < sprites->count; row++) {
        ExactNumber value = exact_in_row(sprites, column, row);
        if (!exact_is_integer(value) && !isnan(value.high))
            return false;
    }
    return true;
}

// Finds a data column that must hold texts, or else numbers.
static Column find_data(const Transaction *txn, Text name, const char *key, bool texts) {
    Column column = sprites_find_data(txn->sprites, name);
    if (column && !sprites_data_column(txn->sprites, column)->texts == !texts)
        return column;
    error_set(txn->error, ERROR_INVALID_ARGUMENT,
              "history.data.%s.%s: the object has no column of %s by this name",
              text_show(name).text, key, texts ? "texts" : "numbers");
    return 0;
}

static bool set_form(Transaction *txn, Text name, int form) {
    Column column = find_data(txn, name, "form", form == FORM_TEXTS || form == FORM_CODED);
    if (!column)
        return false;
    DataColumn *data_column = sprites_data_column(txn->sprites, column);
    if (form == FORM_INTEGERS && !data_column->integers && !holds_integers(txn->sprites, column))
        return INVALID(txn->error, "history.data.%s.form: not every row holds a 64-bit integer",
                       text_show(name).text);
    data_column->integers = form == FORM_INTEGERS;
    data_column->coded = form == FORM_CODED;
    data_column->times = form == FORM_TIMES;
    return true;
}

static bool set_data(Transaction *txn, const History *history, const Arg *data) {
    Sprites *sprites = txn->sprites;
    for (int i = 0; i < data->count; i++) {
        const Arg *form = &data->entries[i].arg.keys[DATA_FORM];
        if (arg_given(form) && !set_form(txn, data->entries[i].name, arg_int(form)))
            return false;
    }
    EACH_FRAGMENT(list, history, HISTORY_DATA)
    if (!find_data(txn, *list->column, "names", true))
        return false;
    for (int i = 0; i < sprites->data_count; i++)
        if (sprites->data[i].texts && !set_names(txn, history, COLUMN_COUNT + i))
            return false;
    return true;
}

bool txn_set_history(Transaction *txn, const Arg *map) {
    if (!arg_given(map))
        return true;
    const Arg *args = map->keys, *times = &args[HISTORY_TRANSFORM_TIMES];
    const History *history = map->prepared;
    for (int key = 0; key < HISTORY_COLUMN_COUNT; key++)
        if (!set_column(txn, history, key, &args[key]))
            return false;
    if (arg_given(times)) {
        txn->sprites->transform.moved = times->number[0];
        txn->sprites->transform.turned = times->number[1];
    }
    return set_order(txn, history, args[HISTORY_OLDEST].number[0]) &&
           set_trail(txn, history, &args[HISTORY_MARKS]) &&
           set_data(txn, history, &args[HISTORY_DATA]) && txn_set_animations(txn, args);
}
