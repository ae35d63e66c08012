// Rows by their keys. Each function that returns bool sets the error with false.
#pragma once

#include "server/methods/column_args.h"
#include "server/scene/key_index.h"
#include "server/scene/row_removal.h"

// NULL if it has no `style.key`, or lacks that column.
const DataColumn *key_column_of(const Sprites *sprites);

// Gives `indices` the rows that `keys` names, as a new block in its `prepared`.
bool keys_to_indices(Node *node, const Arg *keys, Arg *indices, Error *error);
// Gives each of `rows`, which are of the column `keys`, the row that has its key now, or NO_ROW.
// False if the object has no such keys, or memory runs out.
bool keys_find_again(Node *node, KeyColumn keys, const size_t *rows, size_t count, size_t *found);
// The row of one key. `path` names the argument.
bool key_to_row(Node *node, const msgpack_object *key, const char *path, size_t *row, Error *error);

// Refuses an edited version whose keys are floats or repeat. `node` holds the version that it was
// copied from, or else is a new object's stand-in, of which only the index is used.
bool txn_check_keys(const Transaction *txn, Node *node);
// Gives each row of `node` that is tracked the number that its key has in an index of `sprites`,
// if both have the same `style.key`.
void tracked_match_keys(TrackedRows *tracked, const Node *node, const Sprites *sprites,
                        const KeyIndex *index);

// The order that a call gives an object's rows by sending its key column whole.
typedef struct KeyOrder {
    uint32_t *sources; // as for rows_reorder(); NULL if the rows keep their numbers
    size_t count;
    DYN_ARRAY(size_t) born;
} KeyOrder;

// The key column, if the call sends it and leaves `style.key` as it is. Or else NULL.
const Prepared *sent_key_column(const Sprites *sprites, const Arg *args);
// `order` is zeroed, and needs key_order_finish() even after a failure.
bool key_order_find(KeyOrder *order, Node *node, const Arg *args, const Columns *columns,
                    Error *error);
// Reorders all but the columns that are about to be `replaced`. False when memory runs out.
bool key_order_apply(const KeyOrder *order, Sprites *sprites, const Columns *replaced);
// Once the edit is committed, keeps the camera on its row.
void key_order_follow(const KeyOrder *order, Scene *scene, const Node *node);
void key_order_finish(KeyOrder *order);

static inline Selection key_order_born(const KeyOrder *order) {
    return (Selection){0, order->born.count, order->born.items};
}
