#include "server/scene/scene_state.h"

static void state_finish(void *block) {
    SceneState *state = block;
    for (size_t i = 0; i < state->object_count; i++) {
        object_release(state->objects[i].object);
        mem_release(state->objects[i].texture_id);
    }
    for (size_t i = 0; i < state->texture_count; i++) {
        mem_release(state->textures[i].id);
        mem_release(state->textures[i].texture);
    }
    settings_release(&state->settings);
}

const SceneState *scene_state(Scene *scene) {
    size_t objects = scene->node_ids.count, textures = scene->texture_ids.count;
    SceneState *state =
        mem_object(sizeof *state + objects * sizeof(ObjectState) + textures * sizeof(TextureState),
                   state_finish);
    if (!state)
        return NULL;
    state->settings = scene->settings;
    settings_retain(&state->settings);
    state->time = scene->time;
    state->objects = (ObjectState *)(state + 1);
    state->textures = (TextureState *)(state->objects + objects);
    LIST_EACH(link, &scene->nodes) {
        Node *node = CONTAINER(link, Node, order);
        state->objects[state->object_count++] = (ObjectState){
            object_retain(node_object(node)), node->texture ? mem_retain(node->texture->id) : NULL};
    }
    LIST_EACH(link, &scene->textures) {
        const NamedTexture *named = CONTAINER(link, NamedTexture, link);
        state->textures[state->texture_count++] =
            (TextureState){mem_retain(named->id), mem_retain(named->texture)};
    }
    return state;
}
