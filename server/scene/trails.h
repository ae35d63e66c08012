// Samples positions for trails. What returns false has run out of memory, and changed nothing.
#pragma once

#include "server/scene/scene.h"

// Adds the present positions to the trail of each object that has one.
bool scene_mark_trails(Scene *scene);
// Drops the samples beyond what the style asks for, in a version that nothing else shares.
bool trail_shorten(Sprites *sprites);
// For an unshared object that has a trail. It changes no value.
bool trail_reserve(Sprites *sprites, const size_t *rows, size_t count);
// Takes away the past of rows that were reserved, in place. Nothing else may hold the trail by now.
void trail_forget(Sprites *sprites, const size_t *rows, size_t count);
