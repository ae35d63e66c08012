#include "renderer/gl/shelf.h"

#include <string.h>

int32_t shelf_record(Shelf *shelf, const void *record, size_t size) {
    size_t address = shelf->table.count, end = address + size / sizeof(Texel);
    if (end > INT32_MAX || !VECTOR_RESERVE(&shelf->table, end)) {
        shelf->failed = true;
        return 0;
    }
    memcpy(shelf->table.items + address, record, size);
    shelf->table.count = end;
    return (int32_t)address;
}

static uint32_t place(Shelf *shelf, Heap *heap, uint64_t key, uint64_t generation,
                      const void *words, size_t count) {
    uint32_t address = 0;
    shelf->failed |= !heap_place(heap, key, generation, words, count, &address);
    return address;
}

int32_t shelf_sheet(Shelf *shelf, uint64_t generation, const void *words, size_t count) {
    return (int32_t)place(shelf, &shelf->sheets, generation, generation, words, count);
}

int32_t shelf_list(Shelf *shelf, uint64_t key, const List *list) {
    return (int32_t)place(shelf, &shelf->columns, key, list->generation, list->items, list->count);
}

uint32_t shelf_chunk(Shelf *shelf, uint64_t key, const Chunk *chunk) {
    if (!chunk)
        return STORAGE_NONE;
    size_t row_words = chunk_row_size(chunk) / sizeof(uint32_t);
    Storage storage = STORAGE_SINGLE + __builtin_ctzll(row_words / chunk->width);
    uint32_t address =
        place(shelf, &shelf->columns, key, chunk->generation, chunk->data, chunk->rows * row_words);
    return address << STORAGE_BITS | storage;
}

static uint32_t shelf_column(Shelf *shelf, const Sprites *sprites, Column column, size_t block) {
    const Chunk *chunk = *sprites_slot(sprites, column, block);
    return chunk ? shelf_chunk(shelf, shelf_key(sprites, (int)column, block), chunk) : STORAGE_NONE;
}

int32_t shelf_block(Shelf *shelf, const Item *item, size_t block) {
    const Sprites *sprites = item->now.sprites;
    BlockRecord record = {0};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        Column held = column == COLUMN_VALUE ? sprites_value_column(sprites) : column;
        if (sprites_has(sprites, held))
            record.sources[column] = shelf_column(shelf, sprites, held, block);
    }
    if (sprites_tween(sprites, TWEEN_ROWS) && item->now.progress == 1) // so that it ends exactly
        record.sources[COLUMN_POSITION] = record.sources[COLUMN_TARGET];
    int32_t address = shelf_record(shelf, &record, sizeof record);
    for (size_t i = 0; i < item_test_count(item); i++) {
        Column column = (Column)sprites->derived.sieve->tests[i].column;
        Texel tested = {{shelf_column(shelf, sprites, column, block)}};
        shelf_record(shelf, &tested, sizeof tested);
    }
    return address;
}
