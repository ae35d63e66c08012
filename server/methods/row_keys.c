#include "server/methods/row_keys.h"

#include "protocol/msgpack_value.h"
#include "server/scene/camera_follow.h"

const DataColumn *key_column_of(const Sprites *sprites) {
    const Text *name = sprites->style.key;
    return name ? sprites_data_column(sprites, sprites_find_data(sprites, *name)) : NULL;
}

// The whole of a column that a copy of some blocks has only in part. NULL when memory runs out.
static Rows *whole_column(const Transaction *txn, Column column) {
    const Sprites *copy = txn->sprites, *before = txn->node->sprites;
    Rows *rows = rows_create(copy->count + copy->rows_outside, 1);
    size_t first = txn->first_row / BLOCK_ROWS, end = first + blocks_for(copy->count);
    for (size_t block = 0; rows && block < blocks_for(rows->count); block++)
        rows->chunks[block] =
            mem_retain(block >= first && block < end ? *sprites_slot(copy, column, block - first)
                                                     : *sprites_slot(before, column, block));
    return rows;
}

// Makes the node's index that of the transaction's key column, which must exist.
static bool index_keys(const Transaction *txn) {
    Node *node = txn->node;
    const Sprites *sprites = txn->sprites;
    const DataColumn *column = key_column_of(sprites);
    if (!node->key_index && !(node->key_index = key_index_create()))
        return NO_MEMORY(txn->error);
    if (!sprites->rows_outside && key_index_holds(node->key_index, column, sprites->count))
        return true;
    Rows *rows = whole_column(txn, sprites_find_data(sprites, *column->name));
    bool ok = rows ? key_index_update(node->key_index, (KeyColumn){rows, column->texts},
                                      *column->name, txn->error)
                   : NO_MEMORY(txn->error);
    mem_release(rows);
    return ok;
}

static bool index_present_keys(Node *node, Error *error) {
    return index_keys(&(Transaction){.node = node, .sprites = node->sprites, .error = error});
}

static bool refuse_floats(Text name, Error *error) {
    return INVALID(error, "data.%s: the key column must hold integers or texts, but got floats",
                   text_show(name).text);
}

bool txn_check_keys(const Transaction *txn) {
    const DataColumn *column = key_column_of(txn->sprites);
    if (!column || !txn->sprites->count) {
        mem_release(txn->node->key_index);
        txn->node->key_index = NULL;
        return true;
    }
    return column->texts || column->integers ? index_keys(txn)
                                             : refuse_floats(*column->name, txn->error);
}

// Afterwards, an object that has rows has an index of them.
static bool begin_search(Node *node, const char *path, Error *error) {
    if (!node->sprites->style.key)
        return INVALID(error, "%s: the object has no style.key", path);
    return !node->sprites->count || index_present_keys(node, error);
}

static bool refuse_unknown(const char *path, RowKey key, Error *error) {
    return FAIL(error, ERROR_NOT_FOUND, "%s: no row has the key %s", path, key_show(key).text);
}

bool keys_to_indices(Node *node, const Arg *keys, Arg *indices, Error *error) {
    const Prepared *prepared = keys->prepared;
    KeyColumn wanted = {prepared->rows, prepared->texts};
    size_t count = wanted.rows->count;
    if (arg_given(indices))
        return INVALID(error, "keys: expected indices or keys, got both");
    if (!begin_search(node, "keys", error))
        return false;
    size_t *rows = mem_alloc(count * sizeof *rows);
    if (!rows)
        return NO_MEMORY(error);
    if (node->sprites->count)
        key_index_find_all(node->key_index, wanted, rows);
    for (size_t i = 0; i < count; i++)
        if (!node->sprites->count || rows[i] == NO_ROW) {
            mem_release(rows);
            return refuse_unknown("keys", key_at(wanted, i), error);
        }
    *indices = (Arg){.state = ARG_GIVEN, .array.shape = {count}, .prepared = rows};
    return true;
}

bool keys_find_again(Node *node, KeyColumn keys, const size_t *rows, size_t count, size_t *found) {
    const DataColumn *column = key_column_of(node->sprites);
    if (!column || !column->texts != !keys.texts || !node->sprites->count ||
        !index_present_keys(node, &(Error){0}))
        return false;
    for (size_t i = 0; i < count; i++)
        found[i] = key_index_find(node->key_index, key_at(keys, rows[i]));
    return true;
}

bool key_to_row(Node *node, const msgpack_object *value, const char *path, size_t *row,
                Error *error) {
    RowKey key = {0};
    if (value_text(value, &key.text))
        key.text = key.text.size ? key.text : text_of("");
    else if (!value_exact(value, &key.number, &(bool){true}))
        return value_mismatch(value, path, "an integer or a text", error);
    if (!begin_search(node, path, error))
        return false;
    *row = node->sprites->count ? key_index_find(node->key_index, key) : NO_ROW;
    return *row != NO_ROW || refuse_unknown(path, key, error);
}

// Gives each row of `node` that is tracked the number that its key has in an index of `sprites`,
// if both have the same `style.key`.
static void tracked_match_keys(TrackedRows *tracked, const Node *node, const Sprites *sprites,
                               const KeyIndex *index) {
    const DataColumn *old = key_column_of(node->sprites);
    if (!old || !sprites->style.key || !text_equal(*old->name, *sprites->style.key))
        return;
    for (size_t *row = tracked->rows; row < tracked->rows + TRACKED_COUNT; row++)
        *row = index && *row < node->sprites->count
                   ? key_index_find(index,
                                    key_of_row(old->chunks[*row / BLOCK_ROWS], old->texts, *row))
                   : NO_ROW;
}

bool txn_end_with_keys(Transaction *txn, bool ok) {
    Scene *scene = txn->scene;
    if (!ok || !txn->sprites->style.key)
        return txn_end(txn, ok);
    Text id = *txn->sprites->id;
    Node *node = scene_find(scene, id);
    Node made = {.sprites = txn->sprites}; // it holds the index until the object is added
    TrackedRows followed = followed_rows(scene, node);
    ok = txn_check_keys(&(Transaction){scene, &made, txn->sprites, .error = txn->error});
    if (ok && node)
        tracked_match_keys(&followed, node, txn->sprites, made.key_index);
    ok = txn_end(txn, ok);
    if (ok && node)
        follow_renumber(scene, node, followed);
    if (ok) {
        node = scene_find(scene, id);
        mem_release(node->key_index);
        node->key_index = mem_retain(made.key_index);
    }
    mem_release(made.key_index);
    return ok;
}

const Prepared *sent_key_column(const Sprites *sprites, const Arg *args) {
    const Text *name = sprites->style.key;
    const Arg *data = &args[EDIT_DATA], *style = &args[EDIT_STYLE];
    const Arg *renamed =
        style->keys && arg_sent(&style->keys[STYLE_KEY]) ? &style->keys[STYLE_KEY] : NULL;
    if (!name || (renamed && !(arg_given(renamed) && text_equal(renamed->text, *name))))
        return NULL;
    for (int i = 0; arg_given(data) && i < data->count; i++)
        if (text_equal(data->entries[i].name, *name))
            return data->entries[i].arg.prepared;
    return NULL;
}

bool key_order_find(KeyOrder *order, const Transaction *txn, const Arg *args,
                    const Columns *columns) {
    Node *node = txn->node;
    Error *error = txn->error;
    const Sprites *sprites = node->sprites;
    const Prepared *sent = sent_key_column(sprites, args);
    if (!sent || !sprites->count) // an empty object takes any columns, and its rows are all new
        return true;
    KeyColumn keys = {sent->rows, sent->texts};
    order->count = keys.rows->count;
    if (order->count && !sent->texts && !sent->integers)
        return refuse_floats(*sprites->style.key, error);
    if (!index_present_keys(node, error) ||
        !key_index_join(node->key_index, keys, &order->sources, *sprites->style.key, error))
        return false;
    for (size_t row = 0; order->sources && row < order->count; row++)
        if (order->sources[row] == NEW_ROW && !DYN_ARRAY_PUSH(&order->born, row))
            return NO_MEMORY(error);
    return !order->born.count ||
           columns_check_all_sent(sprites, columns,
                                  key_show(key_at(keys, order->born.items[0])).text, error);
}

bool key_order_apply(const KeyOrder *order, Transaction *txn, const Columns *replaced) {
    if (!order->sources)
        return true;
    for (size_t *row = txn->tracked.rows; row < txn->tracked.rows + TRACKED_COUNT; row++) {
        size_t number = *row < NEW_ROW ? 0 : order->count;
        while (number < order->count && order->sources[number] != *row)
            number++;
        *row = number < order->count ? number : NO_ROW;
    }
    columns_discard_replaced(txn->sprites, replaced);
    return rows_reorder(txn->sprites, order->sources, order->count);
}

void key_order_finish(KeyOrder *order) {
    mem_release(order->sources);
    DYN_ARRAY_FINISH(&order->born);
}
