#include "server/methods/transaction.h"

#include "server/scene/camera_follow.h"
#include "server/scene/derived_data.h"

Node *find_node(const Scene *scene, const char *key, Text id, Error *error) {
    Node *node = scene_find(scene, id);
    if (!node)
        error_set(error, ERROR_NOT_FOUND, "%s: there is no object \"%s\"", key, text_show(id).text);
    return node;
}

static bool begin_with(Transaction *txn, const Sprites *original) {
    txn->sprites = sprites_copy(original);
    txn->tracked = followed_rows(txn->scene, txn->node);
    return txn->sprites || NO_MEMORY(txn->error);
}

bool txn_begin(Transaction *txn) {
    return begin_with(txn, txn->node->sprites);
}

bool txn_begin_at(Transaction *txn, size_t first, size_t last) {
    const Sprites *whole = txn->node->sprites;
    const size_t block = first / BLOCK_ROWS;
    const size_t count = MIN(blocks_for(last + 1) * BLOCK_ROWS, whole->count) - block * BLOCK_ROWS;
    if (count >= whole->count / 2 || mem_shared(whole))
        return txn_begin(txn);
    DataColumn data[MOST_DATA];
    Sprites view = *whole;
    view.count = count;
    view.rows_outside = whole->count - count;
    view.blocks += block;
    view.data = data;
    for (int i = 0; i < whole->data_count; i++) {
        data[i] = whole->data[i];
        data[i].chunks += block;
    }
    txn->first_row = block * BLOCK_ROWS;
    return begin_with(txn, &view);
}

bool txn_begin_over(Transaction *txn, Selection *part) {
    size_t count = part ? part->count : 0, *indices = count ? (size_t *)part->indices : NULL;
    size_t first = indices ? indices[0] : count ? part->first : 0;
    size_t last = indices || !count ? first : first + count - 1;
    for (size_t i = 1; indices && i < count; i++) {
        first = MIN(first, indices[i]);
        last = MAX(last, indices[i]);
    }
    if (!txn_begin_at(txn, first, last))
        return false;
    for (size_t i = 0; indices && i < count; i++)
        indices[i] -= txn->first_row;
    if (count && !indices)
        part->first -= txn->first_row;
    return true;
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

// Moves the rows of a copy of some blocks, and all else, into the object. The copy is left fit only
// to be released. False, with nothing changed, when memory runs out.
static bool merge_blocks(Sprites *whole, Sprites *copy, size_t first_block) {
    size_t count = copy->rows_outside + copy->count;
    if (!rows_make_room(whole, count))
        return false;
    size_t blocks = blocks_for(MAX(whole->count, count) - copy->rows_outside);
    for (int column = 0; column < sprites_column_count(copy); column++)
        for (size_t i = 0; sprites_has(copy, column) && i < blocks; i++) {
            Chunk **slot = sprites_slot(whole, column, first_block + i);
            mem_release(*slot);
            *slot = i < blocks_for(copy->count) ? mem_retain(*sprites_slot(copy, column, i)) : NULL;
        }
    swap_members(whole, copy);
    whole->count = count;
    return true;
}

bool txn_end(Transaction *txn, bool ok) {
    Node *node = txn->node;
    Sprites *copy = txn->sprites;
    ok = ok && sprites_derive(copy, node ? node->sprites : NULL, txn->error);
    if (ok && !node)
        return scene_add(txn->scene, copy, txn->texture) || NO_MEMORY(txn->error);
    const bool partial = copy->rows_outside;
    ok = ok && (!partial || merge_blocks(node->sprites, copy, txn->first_row / BLOCK_ROWS));
    if (ok) {
        scene_commit(txn->scene, node, partial ? node->sprites : copy, txn->texture);
        follow_renumber(txn->scene, node, txn->tracked);
    }
    if (!ok || partial)
        mem_release(copy);
    // The scene's functions fail only for memory, and leave the error to be set here.
    return ok || (!txn->error->code && NO_MEMORY(txn->error));
}
