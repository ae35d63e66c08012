#include "base/hash_table.h"

#include "base/allocator.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    return XXH3_64bits_withSeed(data, size, seed);
}

static HashEntry **bucket_of(const HashTable *table, uint64_t hash) {
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void link_entry(HashTable *table, HashEntry *entry) {
    HashEntry **bucket = bucket_of(table, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
    table->count++;
}

static bool grow(HashTable *table) {
    HashTable grown = {.bucket_count = table->bucket_count ? table->bucket_count * 2 : 64};
    grown.buckets = mem_zalloc(grown.bucket_count * sizeof(HashEntry *));
    if (!grown.buckets)
        return false;
    for (size_t i = 0; i < table->bucket_count; i++)
        for (HashEntry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(&grown, entry);
        }
    mem_release(table->buckets);
    *table = grown;
    return true;
}

HashEntry *table_find(const HashTable *table, uint64_t hash, const HashEntry *after) {
    if (!table->count)
        return NULL;
    HashEntry *entry = after ? after->next : *bucket_of(table, hash);
    while (entry && entry->hash != hash)
        entry = entry->next;
    return entry;
}

bool table_insert(HashTable *table, HashEntry *entry, uint64_t hash) {
    if (table->count >= table->bucket_count && !grow(table))
        return false;
    entry->hash = hash;
    link_entry(table, entry);
    return true;
}

void table_remove(HashTable *table, HashEntry *entry) {
    HashEntry **place = bucket_of(table, entry->hash);
    while (*place != entry)
        place = &(*place)->next;
    *place = entry->next;
    table->count--;
}

void table_finish(HashTable *table, bool release_entries) {
    for (size_t i = 0; release_entries && i < table->bucket_count; i++)
        for (HashEntry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            mem_release(entry);
        }
    mem_release(table->buckets);
    *table = (HashTable){0};
}
