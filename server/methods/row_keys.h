// Rows by their keys. Each function that returns bool sets the error with false.
#pragma once

#include "server/methods/column_args.h"
#include "server/scene/key_index.h"

// NULL if it has no `style.key`, or lacks that column.
const DataColumn *key_column_of(const Sprites *sprites);

// Gives `indices` the rows that `keys` names, as a new block in its `prepared`.
bool keys_to_indices(Node *node, const Arg *keys, Arg *indices, Error *error);
// Gives each of `rows`, which are of the column `keys`, the row that has its key now, or NO_ROW.
// False if the object has no such keys, or memory runs out.
bool keys_find_again(Node *node, KeyColumn keys, const size_t *rows, size_t count, size_t *found);
// The row of one key. `path` names the argument.
bool key_to_row(Node *node, const msgpack_object *key, const char *path, size_t *row, Error *error);

// Refuses an edited version whose keys are floats or repeat.
bool txn_check_keys(const Transaction *txn);
// As txn_end() for a new object, with that check. The camera keeps to its key, if the object that
// is replaced has the same `style.key`.
bool txn_end_with_keys(Transaction *txn, bool ok);

// The order that a call gives an object's rows by sending its key column whole.
typedef struct KeyOrder {
    uint32_t *sources; // as for rows_reorder(); NULL if the rows keep their numbers
    size_t count;
    DYN_ARRAY(size_t) born;
} KeyOrder;

// The key column, if the call sends it and leaves `style.key` as it is. Or else NULL.
const Prepared *sent_key_column(const Sprites *sprites, const Arg *args);
// `order` is zeroed, and needs key_order_finish() even after a failure.
bool key_order_find(KeyOrder *order, const Transaction *txn, const Arg *args,
                    const Columns *columns);
// Reorders all but the columns that are about to be `replaced`. False when memory runs out.
bool key_order_apply(const KeyOrder *order, Transaction *txn, const Columns *replaced);
void key_order_finish(KeyOrder *order);

static inline Selection key_order_born(const KeyOrder *order) {
    return (Selection){0, order->born.count, order->born.items};
}
