// An intrusive hash table. It stores hashes only: the caller compares keys. Zeroed, it is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct HashEntry {
    struct HashEntry *next;
    uint64_t hash;
} HashEntry;

typedef struct HashTable {
    HashEntry **buckets;
    size_t bucket_count, count;
} HashTable;

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

// The next entry with this hash, or the first when `after` is NULL.
HashEntry *table_find(const HashTable *table, uint64_t hash, const HashEntry *after);
// False when memory runs out.
bool table_insert(HashTable *table, HashEntry *entry, uint64_t hash);
void table_remove(HashTable *table, HashEntry *entry);
// Empties the table. Entries that are blocks of their own can go with it.
void table_finish(HashTable *table, bool release_entries);
