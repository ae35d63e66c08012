#include "base/hash_table.h"

#include "base/allocator.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    return XXH3_64bits_withSeed(data, size, seed);
}

static HashSlot *slot_at(const HashTable *table, size_t place) {
    return &table->slots[place & (table->slot_count - 1)];
}

// The table is at most half full, so an empty slot ends every search.
static HashSlot *search(const HashTable *table, uint64_t hash, size_t place) {
    while (slot_at(table, place)->entry && slot_at(table, place)->hash != hash)
        place++;
    return slot_at(table, place)->entry ? slot_at(table, place) : NULL;
}

static size_t place_of(const HashTable *table, const HashEntry *entry) {
    size_t place = (size_t)entry->hash;
    while (slot_at(table, place)->entry != entry)
        place++;
    return place;
}

HashSlot *table_first_slot(const HashTable *table, uint64_t hash) {
    return table->count ? search(table, hash, (size_t)hash) : NULL;
}

HashSlot *table_slot_of(const HashTable *table, const HashEntry *entry) {
    return slot_at(table, place_of(table, entry));
}

HashEntry *table_find(const HashTable *table, uint64_t hash, const HashEntry *after) {
    const HashSlot *slot =
        after ? search(table, hash, place_of(table, after) + 1) : table_first_slot(table, hash);
    return slot ? slot->entry : NULL;
}

void table_prefetch(const HashTable *table, uint64_t hash) {
    __builtin_prefetch(slot_at(table, (size_t)hash));
    __builtin_prefetch(&slot_at(table, (size_t)hash + 1)->entry);
}

static void put(HashTable *table, HashSlot slot) {
    size_t place = (size_t)slot.hash;
    while (slot_at(table, place)->entry)
        place++;
    *slot_at(table, place) = slot;
    table->count++;
}

static HashSlot take(HashTable *table, size_t place) {
    HashSlot slot = *slot_at(table, place);
    slot_at(table, place)->entry = NULL;
    table->count--;
    return slot;
}

static bool grow(HashTable *table) {
    HashTable grown = {.slot_count = table->slot_count ? 2 * table->slot_count : 64};
    grown.slots = mem_zalloc(grown.slot_count * sizeof(HashSlot));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].entry)
            put(&grown, table->slots[i]);
    mem_release(table->slots);
    *table = grown;
    return true;
}

bool table_insert(HashTable *table, HashEntry *entry, uint64_t hash) {
    if (2 * table->count >= table->slot_count && !grow(table))
        return false;
    entry->hash = hash;
    put(table, (HashSlot){.hash = hash, .entry = entry});
    return true;
}

// The slots that follow are put in anew, so that no search stops short at the gap.
void table_remove(HashTable *table, HashEntry *entry) {
    size_t place = place_of(table, entry);
    take(table, place);
    while (slot_at(table, ++place)->entry)
        put(table, take(table, place));
}

void table_finish(HashTable *table, bool release_entries) {
    for (size_t i = 0; release_entries && i < table->slot_count; i++)
        mem_release(table->slots[i].entry);
    mem_release(table->slots);
    *table = (HashTable){0};
}
