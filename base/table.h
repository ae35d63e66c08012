// An intrusive hash table. It stores hashes only: the caller compares keys. Zeroed, it is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct TableEntry {
    struct TableEntry *next;
    uint64_t hash;
} TableEntry;

typedef struct Table {
    TableEntry **buckets;
    size_t bucket_count, count;
} Table;

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

// The next entry with this hash, or the first when `after` is NULL.
TableEntry *table_find(const Table *table, uint64_t hash, const TableEntry *after);
// False when memory runs out.
bool table_insert(Table *table, TableEntry *entry, uint64_t hash);
void table_remove(Table *table, TableEntry *entry);
// Empties the table. Entries that are blocks of their own can go with it.
void table_finish(Table *table, bool release_entries);
