// The keys of a `create` that hold no rows, with their stored values, not their present ones.
#pragma once

#include "server/methods/encoder/call_writer.h"
#include "server/scene/scene_state.h"

// These leave out what has its default. `texture` is the id to name, or NULL.
void add_style(OpenMap args, const Sprites *sprites, const Text *texture);
void add_transform(OpenMap args, const Sprites *sprites);
// The keys of `links` or `faces`, but for their arrays.
void add_element_keys(OpenMap map, const Sprites *sprites, int table);
void add_animations(OpenMap history, const ObjectState *object);
