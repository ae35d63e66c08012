// Finds the `animate` calls that have come to their ends. A binary heap holds the objects that have
// one to come, and within an object the stats of its timers lead to the blocks.
#pragma once

#include "server/scene/scene.h"

// Makes room for one more object. False when memory runs out.
bool ends_reserve(Scene *scene);
// Has the node looked at no later than this. Unless it is waiting already, there must be room.
void ends_expect(Scene *scene, Node *node, double time);
void ends_forget(Scene *scene, Node *node);
// The first end that is still to be reported, or infinity.
double sprites_next_end(const Sprites *sprites);

// No animation ends before this.
static inline double scene_next_ending(const Scene *scene) {
    return scene->ends.count ? scene->ends.items[0].time : INFINITY;
}

// Reports each call that has come to its end since the last time, if it still has a key or a row.
void scene_report_endings(Scene *scene, void (*report)(void *context, Text id), void *context);
