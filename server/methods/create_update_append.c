// `create`, `update` and `append`.
#include "server/methods/column_args.h"
#include "server/methods/elements.h"
#include "server/methods/restore_history.h"
#include "server/methods/set_columns.h"
#include "server/scene/trails.h"

static const KeyOrder SAME_ORDER = {0};

static bool check_style_and_transform(const Transaction *txn, const Arg *args) {
    return txn_check_style(txn, &args[EDIT_STYLE]) &&
           txn_check_transform(txn, &args[EDIT_TRANSFORM]);
}

static bool edit(Transaction *txn, const Arg *args, const Columns *columns, const Selection *part,
                 const KeyOrder *order) {
    return txn_set_columns(txn, columns, part, order) && txn_set_style(txn, &args[EDIT_STYLE]) &&
           txn_set_transform(txn, &args[EDIT_TRANSFORM]) && txn_set_elements(txn, args);
}

CHANGE(change_create) {
    (void)result;
    Transaction txn = {.scene = scene, .sprites = sprites_create(), .error = error};
    if (!txn.sprites)
        return NO_MEMORY(error);
    Columns columns;
    sprites_set_defaults(txn.sprites);
    txn.sprites->id = text_copy(args[EDIT_ID].text);
    const Arg *history = &args[EDIT_HISTORY];
    const Node *old = scene_find(scene, args[EDIT_ID].text);
    if (old && arg_given(history) && arg_int(&history->keys[HISTORY_IN_PLACE]))
        txn.sprites->serial = old->sprites->serial;
    bool ok = txn.sprites->id && columns_read(&columns, txn.sprites, args, error) &&
              columns_check_position(&columns, error) && check_style_and_transform(&txn, args) &&
              edit(&txn, args, &columns, NULL, &SAME_ORDER) && txn_set_history(&txn, history);
    return txn_end_with_keys(&txn, ok);
}

static bool select_part(const Sprites *sprites, const Arg *args, const Columns *columns,
                        Selection *part, Error *error) {
    const Arg *offset = &args[EDIT_OFFSET], *indices = &args[EDIT_INDICES];
    const char *way = arg_given(offset) ? "offset" : selector_name(args);
    if (arg_given(offset) && arg_given(indices))
        return INVALID(error, "%s: expected offset or %s, got both", selector_name(args),
                       selector_name(args));
    if (columns->drops_data)
        return INVALID(error, "data: nil drops whole columns, so it cannot go with %s", way);
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        if (!sent->prepared)
            return INVALID(error, "%s.%s: nil drops a whole column, so it cannot go with %s",
                           sent->key == OF_DATA ? "data" : "sprites", text_show(sent->name).text,
                           way);
    if (arg_given(offset) && offset->number[0] + (double)columns->count > (double)sprites->count)
        return INVALID(error, "offset: %zu rows from %.15g on, but the object has %zu",
                       columns->count, offset->number[0], sprites->count);
    if (arg_given(indices) && columns->any && indices->array.shape[0] != columns->count)
        return INVALID(error, "%s: %zu of them, but the columns have %zu rows", way,
                       indices->array.shape[0], columns->count);
    *part = (Selection){(size_t)offset->number[0], columns->count, indices->prepared};
    return (!arg_given(indices) || check_indices(indices, sprites->count, error)) &&
           columns_check_fit(sprites, columns, error);
}

// Whether setting these columns needs no memory but that of the rows themselves.
static bool sets_only_values(const Sprites *sprites, const Columns *columns, bool partial) {
    bool restarts = columns_change(columns, COLUMN_ROTATION) ||
                    columns_change(columns, COLUMN_FRAME) ||
                    (columns_change(columns, COLUMN_POSITION) && sprites_drift(sprites));
    bool holds = columns_change(columns, COLUMN_SPIN) || columns_change(columns, COLUMN_DRIFT);
    bool derives = columns->any_data || columns_change(columns, COLUMN_TEXT);
    bool resizes = columns->any && columns->count != sprites->count;
    return !holds && !derives && !(partial ? restarts : resizes);
}

// An edit that has passed its checks and cannot fail halfway needs no copy of an object that no
// frame holds. Then its cost follows what it changes, not the size of the object.
static bool can_edit_in_place(const Sprites *sprites, const Arg *args, const Columns *columns,
                              bool partial) {
    return !mem_shared(sprites) && !sprites->calls && !args[EDIT_LINKS].keys &&
           !args[EDIT_FACES].keys && !style_may_fail(&args[EDIT_STYLE]) &&
           sets_only_values(sprites, columns, partial);
}

// Copies no more of the object than the call can touch, and numbers `part` to suit.
static bool begin_update(Transaction *txn, const Arg *args, const Columns *columns,
                         Selection *part) {
    const Node *node = txn->node;
    bool rowless = columns->end == columns->sent && !columns->drops_data;
    bool local = part ? !columns_may_crowd_texts(node->sprites, columns) : rowless;
    local &= !node->sprites->implicit || !args[EDIT_STYLE].keys; // which may drop such a column
    if (!local || !node->sprites->count || style_touches_rows(&args[EDIT_STYLE]))
        return txn_begin(txn);
    return txn_begin_over(txn, part);
}

static bool update_copy(Transaction *txn, const Arg *args, const Columns *columns,
                        Selection *part) {
    KeyOrder order = {0};
    bool keys_change = columns->any || args[EDIT_STYLE].sent >> STYLE_KEY & 1;
    bool ok = (part || key_order_find(&order, txn, args, columns)) &&
              begin_update(txn, args, columns, part) &&
              txn_end(txn, edit(txn, args, columns, part, &order) &&
                               (!keys_change || txn_check_keys(txn)));
    key_order_finish(&order);
    return ok;
}

CHANGE(change_update) {
    (void)result;
    Node *node = find_node(scene, "id", args[EDIT_ID].text, error);
    if (!node)
        return false;
    bool partial = arg_given(&args[EDIT_OFFSET]) || arg_given(&args[EDIT_INDICES]);
    Transaction txn = txn_of(scene, node, error);
    Columns columns;
    Selection selection = {0}, *part = partial ? &selection : NULL;
    if (!columns_read(&columns, node->sprites, args, error) ||
        (partial && !select_part(node->sprites, args, &columns, &selection, error)) ||
        !check_style_and_transform(&txn, args))
        return false;
    if (partial && !columns.count) // with no rows, it takes over from no animation
        columns.given = 0;
    if (!can_edit_in_place(node->sprites, args, &columns, partial))
        return update_copy(&txn, args, &columns, part);
    if (partial && !columns_reserve(node->sprites, &columns, selection))
        return NO_MEMORY(error);
    edit(&txn, args, &columns, part, &SAME_ORDER);
    scene_commit(scene, node, txn.sprites, txn.texture);
    return true;
}

// For more rows than the capacity has room for: those beyond the `fresh` ones replace the oldest.
static bool replace_oldest(Sprites *sprites, size_t *rows, size_t count, size_t fresh) {
    size_t first = sprites->count - fresh;
    for (size_t i = 0; i < count; i++)
        rows[i] = i < fresh ? first + i : rows_take_oldest(sprites);
    if (!sprites_have_elements(sprites))
        return true;
    size_t *replaced = mem_copy(rows + fresh, (count - fresh) * sizeof *rows);
    bool ok = replaced && rows_forget(sprites, removed_among(sprites, replaced, count - fresh));
    mem_release(replaced);
    return ok;
}

// How many of so many new rows the capacity has room for.
static size_t fresh_rows(const Sprites *sprites, size_t count) {
    double room = sprites->style.capacity - (double)(sprites->count + sprites->rows_outside);
    return (size_t)CLAMP(room, 0, (double)count);
}

// Each `tracked` row gets its new number, or NO_ROW if it is removed or replaced.
static bool append(Transaction *txn, const Columns *columns) {
    Sprites *sprites = txn->sprites;
    TrackedRows *tracked = &txn->tracked;
    double time = txn->scene->time, capacity = sprites->style.capacity;
    size_t count = columns->count;
    if (!columns_match(sprites, columns, txn->error) ||
        (isinf(capacity) && !rows_remove_expired(sprites, time, tracked)))
        return false;
    size_t fresh = fresh_rows(sprites, count);
    size_t *rows = fresh < count ? mem_alloc(count * sizeof *rows) : NULL;
    Selection selection = {sprites->count, count, rows};
    bool ok = rows_extend(sprites, fresh);
    if (ok && fresh < count)
        ok = rows && replace_oldest(sprites, rows, count, fresh);
    for (size_t i = fresh; ok && i < count; i++)
        for (size_t *row = tracked->rows; row < tracked->rows + TRACKED_COUNT; row++)
            *row = rows[i] == *row ? NO_ROW : *row;
    ok = ok && restart_rows(sprites, selection, time) && columns_write(sprites, columns, selection);
    if (ok && sprites_expire(sprites))
        rows_note_lives(sprites, selection);
    mem_release(rows);
    return ok;
}

// Whether rows can be added with no older one removed, replaced or numbered anew.
static bool only_adds(const Sprites *sprites, const Columns *columns, double time) {
    bool fits = (double)(sprites->count + columns->count) <= sprites->style.capacity;
    bool none_expired = !sprites_expire(sprites) || time < sprites->all_live_until;
    return sprites->count && fits && none_expired && !sprites->queue && !sprites->oldest &&
           !columns_may_crowd_texts(sprites, columns);
}

static bool append_to_node(Scene *scene, Node *node, const Columns *columns, Error *error) {
    Transaction txn = txn_of(scene, node, error);
    size_t last = node->sprites->count - 1;
    bool begun = only_adds(node->sprites, columns, scene->time) ? txn_begin_at(&txn, last, last)
                                                                : txn_begin(&txn);
    return begun && txn_end(&txn, append(&txn, columns) && txn_check_keys(&txn));
}

// A transaction would copy a block of each of a trail's samples. So the rows that are replaced lose
// their past after it, in place.
CHANGE(change_append) {
    (void)result;
    Node *node = find_node(scene, "id", args[EDIT_ID].text, error);
    Columns columns;
    if (!node || !columns_read(&columns, node->sprites, args, error) ||
        !columns_check_position(&columns, error))
        return false;
    size_t count = columns.count - fresh_rows(node->sprites, columns.count);
    count = node->sprites->trail ? MIN(count, node->sprites->count) : 0;
    if (!count)
        return append_to_node(scene, node, &columns, error);
    size_t *replaced = mem_alloc(count * sizeof *replaced);
    for (size_t rank = 0; replaced && rank < count; rank++)
        replaced[rank] = sprites_row_by_age(node->sprites, rank);
    bool ok = replaced && node_unshare(node) && trail_reserve(node->sprites, replaced, count);
    ok = ok ? append_to_node(scene, node, &columns, error) : NO_MEMORY(error);
    if (ok)
        trail_forget(node->sprites, replaced, count);
    mem_release(replaced);
    return ok;
}
