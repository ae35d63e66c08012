// The keys of a `create` that hold no rows, with their stored values, not their present ones.
#pragma once

#include "server/methods/encoder/call_writer.h"
#include "server/scene/scene_state.h"

// These leave out what has its default. `texture` is the id to name, or NULL.
void add_style(OpenMap args, const Sprites *sprites, const Text *texture);
void add_transform(OpenMap args, const Sprites *sprites);
// All but an array of pairs.
void add_link_keys(OpenMap links, const Links *own);
void add_animations(OpenMap history, const ObjectState *object);
