#include "server/scene/scene_state.h"

static void state_finish(void *block) {
    SceneState *state = block;
    for (size_t i = 0; i < state->object_count; i++) {
        object_release(state->objects[i].object);
        mem_release(state->objects[i].texture_id);
    }
    for (size_t i = 0; i < state->asset_count; i++) {
        mem_release(state->assets[i].id);
        mem_release(state->assets[i].block);
    }
    settings_release(&state->settings);
}

const SceneState *scene_state(Scene *scene) {
    size_t objects = scene->node_ids.count, assets = 0;
    for (AssetKind kind = 0; kind < ASSET_KIND_COUNT; kind++)
        assets += scene->asset_ids[kind].count;
    SceneState *state = mem_object(
        sizeof *state + objects * sizeof(ObjectState) + assets * sizeof(AssetState), state_finish);
    if (!state)
        return NULL;
    state->settings = scene->settings;
    settings_retain(&state->settings);
    state->time = scene->time;
    state->objects = (ObjectState *)(state + 1);
    state->assets = (AssetState *)(state->objects + objects);
    LIST_EACH(link, &scene->nodes) {
        Node *node = CONTAINER(link, Node, order);
        state->objects[state->object_count++] = (ObjectState){
            object_retain(node_object(node)), node->texture ? mem_retain(node->texture->id) : NULL};
    }
    LIST_EACH(link, &scene->assets) {
        const Asset *named = CONTAINER(link, Asset, link);
        state->assets[state->asset_count++] =
            (AssetState){named->kind, mem_retain(named->id), mem_retain(named->block)};
    }
    return state;
}

// A scene writes to its objects' headers, so it gets copies of those.
static bool restore_object(Scene *scene, const ObjectState *object) {
    const Sprites *original = object->object.sprites;
    Sprites *copy = sprites_copy(original);
    Asset *texture =
        object->texture_id ? scene_find_asset(scene, ASSET_TEXTURE, *object->texture_id) : NULL;
    if (!copy || !scene_add(scene, copy, texture))
        return false;
    copy->serial = original->serial;
    return true;
}

bool scene_restore(Scene *scene, const SceneState *state) {
    settings_retain(&state->settings);
    settings_release(&scene->settings);
    scene->settings = state->settings;
    scene_set_clock(scene, state->time, 0);
    bool ok = true;
    for (const AssetState *asset = state->assets; ok && asset < state->assets + state->asset_count;
         asset++)
        ok = scene_set_asset(scene, asset->kind, *asset->id, asset->block);
    for (size_t i = 0; ok && i < state->object_count; i++)
        ok = restore_object(scene, &state->objects[i]);
    return ok;
}

const ObjectState *state_find_object(const SceneState *state, uint64_t serial, size_t *at) {
    while (*at < state->object_count && state->objects[*at].object.sprites->serial < serial)
        ++*at;
    const bool found =
        *at < state->object_count && state->objects[*at].object.sprites->serial == serial;
    return found ? &state->objects[*at] : NULL;
}

// An asset keeps its place and its id's block until it is removed.
const AssetState *state_find_asset(const SceneState *state, const AssetState *asset, size_t *at) {
    for (size_t i = *at; i < state->asset_count; i++)
        if (state->assets[i].id == asset->id)
            return &state->assets[*at = i];
    return NULL;
}
