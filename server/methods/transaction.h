// An atomic edit of an object, by copy-on-write. Each function that returns bool sets the error
// with false.
#pragma once

#include "base/error.h"
#include "server/scene/row_removal.h"
#include "server/scene/scene.h"

// Finds the object that `id` names, or sets `not_found` about the key `key`.
Node *find_node(const Scene *scene, const char *key, Text id, Error *error);

// A version of an object that is being edited.
typedef struct Transaction {
    Scene *scene;
    Node *node; // NULL for a new object
    Sprites *sprites;
    Asset *texture;
    Error *error;
    size_t first_row;    // of the object, that is row 0 of a copy that has `rows_outside`
    TrackedRows tracked; // by their numbers in the object, which an edit that moves rows keeps up
} Transaction;

// It has the node's own version until it is begun.
static inline Transaction txn_of(Scene *scene, Node *node, Error *error) {
    return (Transaction){scene, node, node->sprites, node->texture, .error = error};
}

// Goes on with a copy.
bool txn_begin(Transaction *txn);
// The same for an edit that touches no rows but those from `first` to `last`, and no column or
// queue as a whole. Where it pays, only their blocks are copied, so that the cost does not depend
// on the object's size. The edit must then keep the data columns, and may change the number of rows
// only if `last` is the last.
bool txn_begin_at(Transaction *txn, size_t first, size_t last);
// The same for the rows of `part`, which may be NULL for none, in an object that has some. It
// numbers `part` to suit.
bool txn_begin_over(Transaction *txn, Selection *part);
// Commits the copy, or adds the new object, if `ok`. Returns whether it did.
bool txn_end(Transaction *txn, bool ok);
