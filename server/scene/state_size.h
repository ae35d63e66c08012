// The memory that keeping a SceneState costs.
#pragma once

#include "server/scene/scene_state.h"

// About the bytes that `state` holds and a later state does not. With NULL for that, all of them.
size_t state_size_beyond(const SceneState *state, const SceneState *later);
