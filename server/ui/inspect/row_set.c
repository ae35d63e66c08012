#include "server/ui/inspect/row_set.h"

#include "server/methods/row_keys.h"

static uint64_t hash_keys(const DataColumn *keys, size_t rows) {
    uint64_t hash = keys->texts ? keys->texts->generation : 0;
    for (size_t block = 0; block < blocks_for(rows); block++)
        hash = hash_bytes(hash, &keys->chunks[block]->generation, sizeof hash);
    return hash;
}

bool row_set_init(RowSet *set, const Sprites *sprites, const size_t *rows, size_t count) {
    const DataColumn *keys = key_column_of(sprites);
    *set = (RowSet){.id = mem_retain(sprites->id),
                    .count = count,
                    .chosen = rows,
                    .object_rows = sprites->count,
                    .rows = mem_retain(rows)};
    if (keys) {
        set->keys = (KeyColumn){rows_of(sprites, sprites_find_data(sprites, *keys->name)),
                                mem_retain(keys->texts)};
        set->found_in = hash_keys(keys, sprites->count);
    }
    if (rows && (!keys || set->keys.rows))
        return true;
    row_set_finish(set);
    return false;
}

void row_set_finish(RowSet *set) {
    mem_release(set->id);
    mem_release(set->chosen);
    mem_release(set->keys.rows);
    mem_release(set->keys.texts);
    mem_release(set->rows);
    *set = (RowSet){0};
}

Node *row_set_find(RowSet *set, Scene *scene) {
    Node *node = set->id ? scene_find(scene, *set->id) : NULL;
    if (!node || !set->keys.rows)
        return node && node->sprites->count >= set->object_rows ? node : NULL;
    const DataColumn *keys = key_column_of(node->sprites);
    if (!keys)
        return NULL;
    const uint64_t hash = hash_keys(keys, node->sprites->count);
    if (hash == set->found_in)
        return node;
    size_t *rows = mem_alloc(set->count * sizeof *rows);
    if (!rows || !keys_find_again(node, set->keys, set->chosen, set->count, rows)) {
        mem_release(rows);
        return NULL;
    }
    mem_release(set->rows);
    set->rows = rows;
    set->found_in = hash;
    return node;
}
