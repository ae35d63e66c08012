#include "server/methods/transaction.h"

#include "server/scene/derived_data.h"

Node *find_node(const Scene *scene, const char *key, Text id, Error *error) {
    Node *node = scene_find(scene, id);
    if (!node)
        error_set(error, ERROR_NOT_FOUND, "%s: there is no object \"%s\"", key, text_show(id).text);
    return node;
}

bool txn_begin(Transaction *txn, Scene *scene, Node *node, Error *error) {
    *txn = (Transaction){scene, sprites_copy(node->sprites), node->texture, error, {0}};
    return txn->sprites || NO_MEMORY(error);
}

bool txn_begin_at(Transaction *txn, Scene *scene, Node *node, size_t first, size_t last,
                  Error *error) {
    const Sprites *sprites = node->sprites;
    BlockRange block_range = block_range_over(sprites, first, last);
    if (block_range.count >= sprites->count / 2 || mem_shared(sprites))
        return txn_begin(txn, scene, node, error);
    *txn = (Transaction){scene, block_range_copy(sprites, block_range), node->texture, error,
                         block_range};
    return txn->sprites || NO_MEMORY(error);
}

bool txn_begin_over(Transaction *txn, Scene *scene, Node *node, Selection *part, Error *error) {
    size_t count = part ? part->count : 0, *indices = count ? (size_t *)part->indices : NULL;
    size_t first = indices ? indices[0] : count ? part->first : 0;
    size_t last = indices || !count ? first : first + count - 1;
    for (size_t i = 1; indices && i < count; i++) {
        first = MIN(first, indices[i]);
        last = MAX(last, indices[i]);
    }
    if (!txn_begin_at(txn, scene, node, first, last, error))
        return false;
    for (size_t i = 0; indices && i < count; i++)
        indices[i] -= txn->block_range.first;
    if (count && !indices)
        part->first -= txn->block_range.first;
    return true;
}

bool txn_end(Transaction *txn, Node *node, bool ok) {
    Scene *scene = txn->scene;
    ok = ok && sprites_derive(txn->sprites, node ? node->sprites : NULL, txn->error);
    if (ok && !node)
        return scene_add(scene, txn->sprites, txn->texture) || NO_MEMORY(txn->error);
    if (ok && !txn->sprites->rows_outside) {
        scene_commit(scene, node, txn->sprites, txn->texture);
        return true;
    }
    if (ok && block_range_commit(node->sprites, txn->block_range, txn->sprites)) {
        scene_commit(scene, node, node->sprites, txn->texture);
        mem_release(txn->sprites);
        return true;
    }
    mem_release(txn->sprites);
    // The scene's functions fail only for memory, and leave the error to be set here.
    return !txn->error->code && NO_MEMORY(txn->error);
}
