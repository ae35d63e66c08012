// Finds nodes by id. Among many objects, the time of a small edit is that of waiting for memory. So
// a slot also says where the node's object lies, and all that an edit touches can be fetched at
// once.
#pragma once

#include "renderer/model/sprites.h"

typedef struct Node Node;

typedef struct Slot {
    uint64_t hash;
    Node *node;                           // NULL for an empty slot
    uintptr_t sprites, blocks, positions; // only ever prefetched, so they may be out of date
} Slot;

// Zeroed, it is empty.
typedef struct NodeIndex {
    Slot *slots;
    size_t slot_count, count;
} NodeIndex;

// The next slot with this hash, or the first when `after` is NULL.
Slot *index_find(const NodeIndex *index, uint64_t hash, const Slot *after);
// Starts to fetch from memory where a search for this hash begins.
void index_prefetch(const NodeIndex *index, uint64_t hash);
// False when memory runs out.
bool index_insert(NodeIndex *index, uint64_t hash, Node *node);
void index_remove(NodeIndex *index, Slot *slot);
void index_finish(NodeIndex *index);
