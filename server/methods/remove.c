// `remove`.
#include "server/methods/handlers.h"

static bool remove_rows(Scene *scene, Node *node, const Arg *indices, Error *error) {
    const Sprites *sprites = node->sprites;
    size_t *rows = (size_t *)indices->prepared;
    if (!indices->array.shape[0])
        return true;
    if (!check_indices(indices, sprites->count, error))
        return false;
    RemovedRows removed = removed_among(sprites, rows, indices->array.shape[0]);
    // Only the rows from the first of them on move, unless something holds their numbers. The row
    // before them keeps the copy from being emptied.
    bool numbered =
        sprites_have_elements(sprites) || sprites->trail || sprites->queue || sprites->oldest;
    size_t first = numbered || !rows[0] ? 0 : rows[0] - 1;
    Transaction txn = txn_of(scene, node, error);
    if (!txn_begin_at(&txn, first, sprites->count - 1))
        return false;
    tracked_remove(&txn.tracked, removed);
    for (size_t i = 0; i < removed.count; i++)
        rows[i] -= txn.first_row;
    removed.end = txn.sprites->count;
    return txn_end(&txn, rows_remove(txn.sprites, removed));
}

static bool remove_asset(Scene *scene, AssetKind kind, Text id, Error *error) {
    const char *key = ASSET_NAMES[kind];
    Asset *asset = scene_find_asset(scene, kind, id);
    if (!asset)
        return FAIL(error, ERROR_NOT_FOUND, "%s: there is no %s \"%s\"", key, key,
                    text_show(id).text);
    if (asset->users)
        return INVALID(error, "%s: \"%s\" is in use by %zu object%s", key, text_show(id).text,
                       asset->users, asset->users > 1 ? "s" : "");
    scene_remove_asset(scene, asset);
    return true;
}

CHANGE(change_remove) {
    (void)result;
    const Arg *id = &args[REMOVE_ID], *prefix = &args[REMOVE_PREFIX],
              *texture = &args[REMOVE_TEXTURE], *mesh = &args[REMOVE_MESH],
              *control = &args[REMOVE_CONTROL];
    int given = arg_given(id) + arg_given(prefix) + arg_given(texture) + arg_given(mesh) +
                arg_given(control);
    if (given != 1)
        return INVALID(
            error, "expected one of id, prefix, texture, mesh and control, got %d of them", given);
    if (arg_given(&args[REMOVE_INDICES]) && !arg_given(id))
        return INVALID(error, "indices: they go only with id");
    if (arg_given(control))
        return remove_control(scene, control->text, error);
    if (arg_given(texture))
        return remove_asset(scene, ASSET_TEXTURE, texture->text, error);
    if (arg_given(mesh))
        return remove_asset(scene, ASSET_MESH, mesh->text, error);
    if (arg_given(prefix)) {
        LIST_EACH(link, &scene->nodes) {
            Node *node = CONTAINER(link, Node, order);
            if (text_starts_with(*node->sprites->id, prefix->text))
                scene_remove(scene, node);
        }
        return true;
    }
    Node *node = find_node(scene, "id", id->text, error);
    if (node && arg_given(&args[REMOVE_INDICES]))
        return remove_rows(scene, node, &args[REMOVE_INDICES], error);
    if (node)
        scene_remove(scene, node);
    return !error->code;
}
