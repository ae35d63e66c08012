// A scene at one moment, as an immutable value. It shares its chunks with the scene, which copies
// on write, so taking one costs only a reference for each object. Any thread may read or release
// it.
#pragma once

#include "server/scene/scene.h"

typedef struct ObjectState {
    Object object;
    const Text *texture_id; // or NULL
} ObjectState;

typedef struct AssetState {
    AssetKind kind;
    const Text *id;
    const void *block;
} AssetState;

// Reference-counted. Objects and assets are in order from the oldest.
typedef struct SceneState {
    SceneSettings settings;
    double time;
    size_t object_count, asset_count;
    ObjectState *objects;
    AssetState *assets;
} SceneState;

// NULL when memory runs out. The scene is not const only because it caches bounds.
const SceneState *scene_state(Scene *scene);
// Gives an empty scene the state's objects, which keep their serials, and its settings. False, with
// only some of them there, when memory runs out.
bool scene_restore(Scene *scene, const SceneState *state);

// These walk through a state beside another, whose objects or assets are asked for in order. `at`
// starts as 0. NULL if it has no version of that one.
const ObjectState *state_find_object(const SceneState *state, uint64_t serial, size_t *at);
const AssetState *state_find_asset(const SceneState *state, const AssetState *asset, size_t *at);
