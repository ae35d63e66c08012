// The way of every call that changes the scene.
#pragma once

#include "server/live/world.h"

// Applies and records a prepared call that changes the scene, or sets its error. `result` may be
// NULL.
void world_apply(World *world, Call *call, const Incoming *incoming, Writer *result);
