// An intrusive hash table, with open addressing and linear probing. It stores hashes only: the
// caller compares keys. Zeroed, it is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct HashEntry {
    uint64_t hash;
} HashEntry;

typedef struct HashSlot {
    uint64_t hash;
    HashEntry *entry; // NULL in an empty slot
    // The caller's: addresses that it reaches through the entry. With these it can prefetch them
    // all at once, and need not wait for memory at each pointer.
    uintptr_t prefetch_hints[3];
} HashSlot;

typedef struct HashTable {
    HashSlot *slots;
    size_t slot_count, count;
} HashTable;

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

// The next entry with this hash, or the first when `after` is NULL.
HashEntry *table_find(const HashTable *table, uint64_t hash, const HashEntry *after);
// False when memory runs out.
bool table_insert(HashTable *table, HashEntry *entry, uint64_t hash);
void table_remove(HashTable *table, HashEntry *entry);
// Empties the table. Entries that are blocks of their own can go with it.
void table_finish(HashTable *table, bool release_entries);

// The first slot with this hash, or NULL. It reads no entry.
HashSlot *table_first_slot(const HashTable *table, uint64_t hash);
// Of an entry that is in the table. Slots move when any entry is inserted or removed.
HashSlot *table_slot_of(const HashTable *table, const HashEntry *entry);
// Prefetches where a search for this hash begins, in a table that is not empty.
void table_prefetch(const HashTable *table, uint64_t hash);
