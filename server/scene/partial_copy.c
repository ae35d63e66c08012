#include "server/scene/partial_copy.h"

#include "base/dynamic_array.h"

BlockRange block_range_over(const Sprites *sprites, size_t first, size_t last) {
    size_t start = first / BLOCK_ROWS * BLOCK_ROWS;
    return (BlockRange){start, MIN(blocks_for(last + 1) * BLOCK_ROWS, sprites->count) - start};
}

Sprites *block_range_copy(const Sprites *sprites, BlockRange block_range) {
    DataColumn data[MOST_DATA];
    Sprites view = *sprites;
    view.count = block_range.count;
    view.rows_outside = sprites->count - block_range.count;
    view.blocks += block_range.first / BLOCK_ROWS;
    view.data = data;
    for (int i = 0; i < sprites->data_count; i++) {
        data[i] = sprites->data[i];
        data[i].chunks += block_range.first / BLOCK_ROWS;
    }
    return sprites_copy(&view);
}

// Gives each the other's members, but for its own tables of chunks.
static void swap_members(Sprites *whole, Sprites *copy) {
    Sprites *both[] = {whole, copy}, before[] = {*whole, *copy};
    for (int side = 0; side < 2; side++) {
        *both[side] = before[!side];
        both[side]->count = before[side].count;
        both[side]->blocks = before[side].blocks;
        both[side]->data = before[side].data;
        memcpy(both[side]->widths, before[1].widths, sizeof whole->widths);
    }
    for (int i = 0; i < whole->data_count; i++) {
        DataColumn old = whole->data[i], new = copy->data[i];
        whole->data[i] = new;
        whole->data[i].chunks = old.chunks;
        copy->data[i] = old;
        copy->data[i].chunks = new.chunks;
    }
    whole->rows_outside = 0;
}

bool block_range_commit(Sprites *sprites, BlockRange block_range, Sprites *copy) {
    size_t count = copy->rows_outside + copy->count;
    if (!rows_make_room(sprites, count))
        return false;
    size_t blocks = blocks_for(MAX(block_range.count, copy->count));
    for (int column = 0; column < sprites_column_count(copy); column++)
        for (size_t i = 0; sprites_has(copy, column) && i < blocks; i++) {
            Chunk **slot = sprites_slot(sprites, column, block_range.first / BLOCK_ROWS + i);
            mem_release(*slot);
            *slot = i < blocks_for(copy->count) ? mem_retain(*sprites_slot(copy, column, i)) : NULL;
        }
    swap_members(sprites, copy);
    sprites->count = count;
    return true;
}
