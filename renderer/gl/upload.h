// Where a frame's records and cached entries are put while they are being made.
#pragma once

#include "renderer/gl/buffer_cache.h"
#include "renderer/gl/shader_records.h"

// These return an address. When memory runs out it is 0, and `failed` is set.
typedef struct Uploader {
    BufferCache columns, assets;
    DYN_ARRAY(Texel) table;
    bool failed;
} Uploader;

// Copies whole texels to the table's end.
int32_t upload_record(Uploader *uploader, const void *record, size_t size);
// For words that never change, which a generation names. Fragment stages can read them too.
int32_t upload_asset(Uploader *uploader, uint64_t generation, const void *words, size_t count);
// A list with an item for each row or link, which takes the place of the last one with this key.
int32_t upload_list(Uploader *uploader, uint64_t key, const List *list);
// Returns a source, which does not exist for a NULL chunk. It takes the last one's place likewise.
uint32_t upload_chunk(Uploader *uploader, uint64_t key, const Chunk *chunk);
// Whether all its rows are at the end of one tween. Their targets then stand in for their
// positions.
bool item_has_arrived(const Item *item);
// Puts one block of an item's columns there. The record is followed by a texel for each test of
// `where`, with its column's source.
int32_t upload_block(Uploader *uploader, const Item *item, size_t block);

static inline size_t item_test_count(const Item *item) {
    const RowFilter *row_filter = item->now.sprites->derived.row_filter;
    return row_filter ? row_filter->count : 0;
}

// For an entry of an object that is not a column, `slot` is below 0.
static inline uint64_t upload_key(const Sprites *sprites, int slot, size_t block) {
    const uint64_t name[] = {sprites->serial, (uint64_t)slot, block};
    return hash_bytes(0, name, sizeof name);
}
