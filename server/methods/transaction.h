// An atomic edit of an object, by copy-on-write. Each function that returns bool sets the error
// with false.
#pragma once

#include "base/error.h"
#include "server/scene/partial_copy.h"
#include "server/scene/scene.h"

// Finds the object that `id` names, or sets `not_found` about the key `key`.
Node *find_node(const Scene *scene, const char *key, Text id, Error *error);

// A version of an object that is being edited.
typedef struct Transaction {
    Scene *scene;
    Sprites *sprites;
    Asset *texture;
    Error *error;
    BlockRange block_range; // what `sprites` is a copy of, if it has `rows_outside`
} Transaction;

// Starts from a copy of the node's version. txn_end() commits it if `ok`, and returns whether it
// did; without a node, it adds a new object.
bool txn_begin(Transaction *txn, Scene *scene, Node *node, Error *error);
// The same for an edit that touches no rows but those from `first` to `last`, and no column
// or queue as a whole. Where it pays, only their blocks are copied: rows then count from
// `block_range.first`.
bool txn_begin_at(Transaction *txn, Scene *scene, Node *node, size_t first, size_t last,
                  Error *error);
// The same for the rows of `part`, which may be NULL for none, in an object that has some. It
// numbers `part` to suit.
bool txn_begin_over(Transaction *txn, Scene *scene, Node *node, Selection *part, Error *error);
bool txn_end(Transaction *txn, Node *node, bool ok);
