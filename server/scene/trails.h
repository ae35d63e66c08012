// Samples positions for trails. Both functions are false, and change nothing, when memory runs out.
#pragma once

#include "server/scene/scene.h"

// Adds the present positions to the trail of each object that has one.
bool scene_mark_trails(Scene *scene);
// Drops the samples beyond what the style asks for, in a version that nothing else shares.
bool trail_shorten(Sprites *sprites);
