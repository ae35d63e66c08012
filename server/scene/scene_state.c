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
