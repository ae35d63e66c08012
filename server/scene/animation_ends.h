// Finds the `animate` calls that have come to their ends. A binary heap holds the objects that have
// one to come, and within an object the stats of its timers lead to the blocks.
#pragma once

#include "server/scene/scene.h"

// No animation ends before this.
static inline double scene_next_ending(const Scene *scene) {
    return ends_first(&scene->ends);
}

// Reports each call that has come to its end since the last time, if it still has a key or a row.
void scene_report_endings(Scene *scene, void (*report)(void *context, Text id), void *context);
