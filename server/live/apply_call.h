// Applies and records each call that changes the scene.
#pragma once

#include "server/live/live_scene.h"

// Applies and records a prepared call that changes the scene, or sets its error. `result` may be
// NULL.
void live_apply(LiveScene *live, Call *call, const Incoming *incoming, MsgpackWriter *result);
