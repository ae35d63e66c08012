#include "renderer/gl/upload.h"

#include <string.h>

int32_t upload_record(Uploader *uploader, const void *record, size_t size) {
    size_t address = uploader->table.count, end = address + size / sizeof(Texel);
    if (end > INT32_MAX || !DYN_ARRAY_RESERVE(&uploader->table, end)) {
        uploader->failed = true;
        return 0;
    }
    memcpy(uploader->table.items + address, record, size);
    uploader->table.count = end;
    return (int32_t)address;
}

static size_t place(Uploader *uploader, BufferCache *cache, uint64_t key, uint64_t generation,
                    const void *words, size_t count) {
    size_t address = 0;
    uploader->failed |= !cache_place(cache, key, generation, words, count, &address);
    return address;
}

int32_t upload_asset(Uploader *uploader, uint64_t generation, const void *words, size_t count) {
    return (int32_t)place(uploader, &uploader->assets, generation, generation, words, count);
}

int32_t upload_list(Uploader *uploader, uint64_t key, const List *list) {
    BufferCache *cache = &uploader->columns;
    size_t address = place(uploader, cache, key, list->generation, list->items, list->count);
    return (int32_t)(address >> cache->layout.address_shift);
}

uint32_t upload_chunk(Uploader *uploader, uint64_t key, const Chunk *chunk) {
    if (!chunk)
        return STORAGE_NONE;
    size_t row_words = chunk_row_size(chunk) / sizeof(uint32_t);
    Storage storage = STORAGE_SINGLE + __builtin_ctzll(row_words / chunk->width);
    size_t address = place(uploader, &uploader->columns, key, chunk->generation, chunk->data,
                           chunk->rows * row_words);
    return (uint32_t)(address >> uploader->columns.layout.address_shift) << STORAGE_BITS | storage;
}

static uint32_t upload_column(Uploader *uploader, const Sprites *sprites, Column column,
                              size_t block) {
    const Chunk *chunk = *sprites_slot(sprites, column, block);
    return chunk ? upload_chunk(uploader, upload_key(sprites, (int)column, block), chunk)
                 : STORAGE_NONE;
}

bool item_has_arrived(const Item *item) {
    const Tween *tween = sprites_tween(item->now.sprites, TWEEN_ROW_POSITION);
    return tween && !sprites_has(item->now.sprites, COLUMN_POSITION_TIMER) &&
           tween_progress(tween, item->now.time) == 1;
}

int32_t upload_block(Uploader *uploader, const Item *item, size_t block) {
    const Sprites *sprites = item->now.sprites;
    BlockRecord record = {0};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        Column held = column == COLUMN_VALUE ? sprites_value_column(sprites) : column;
        if (sprites_has(sprites, held))
            record.sources[column] = upload_column(uploader, sprites, held, block);
    }
    if (item_has_arrived(item))
        record.sources[COLUMN_POSITION] = record.sources[COLUMN_POSITION_TARGET];
    int32_t address = upload_record(uploader, &record, sizeof record);
    for (size_t i = 0; i < item_test_count(item); i++) {
        Column column = (Column)sprites->derived.row_filter->tests[i].column;
        Texel tested = {{upload_column(uploader, sprites, column, block)}};
        upload_record(uploader, &tested, sizeof tested);
    }
    return address;
}
