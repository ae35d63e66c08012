#include "server/scene/id_index.h"

// Linear probing, in a table that is at most half full.
static Slot *slot_at(const NodeIndex *index, size_t place) {
    return &index->slots[place & (index->slot_count - 1)];
}

Slot *index_find(const NodeIndex *index, uint64_t hash, const Slot *after) {
    if (!index->count)
        return NULL;
    size_t place = after ? (size_t)(after - index->slots) + 1 : hash;
    while (slot_at(index, place)->node && slot_at(index, place)->hash != hash)
        place++;
    return slot_at(index, place)->node ? slot_at(index, place) : NULL;
}

void index_prefetch(const NodeIndex *index, uint64_t hash) {
    __builtin_prefetch(slot_at(index, hash));
    __builtin_prefetch(&slot_at(index, hash + 1)->node);
}

static void put(NodeIndex *index, Slot slot) {
    size_t place = slot.hash;
    while (slot_at(index, place)->node)
        place++;
    *slot_at(index, place) = slot;
    index->count++;
}

static bool grow(NodeIndex *index) {
    NodeIndex grown = {.slot_count = index->slot_count ? 2 * index->slot_count : 64};
    grown.slots = mem_zalloc(grown.slot_count * sizeof(Slot));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < index->slot_count; i++)
        if (index->slots[i].node)
            put(&grown, index->slots[i]);
    mem_release(index->slots);
    *index = grown;
    return true;
}

bool index_insert(NodeIndex *index, uint64_t hash, Node *node) {
    if (2 * index->count >= index->slot_count && !grow(index))
        return false;
    put(index, (Slot){.hash = hash, .node = node});
    return true;
}

// The slots that follow are put in anew, so that no search stops short at the gap.
void index_remove(NodeIndex *index, Slot *slot) {
    size_t place = (size_t)(slot - index->slots);
    slot->node = NULL;
    index->count--;
    while ((slot = slot_at(index, ++place))->node) {
        Slot moved = *slot;
        slot->node = NULL;
        index->count--;
        put(index, moved);
    }
}

void index_finish(NodeIndex *index) {
    mem_release(index->slots);
    *index = (NodeIndex){0};
}
