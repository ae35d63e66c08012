// Keeps every seat current.
#pragma once

#include "server/seats/hall.h"

void hall_init(Hall *hall, World *world, FrameQueue *frames, Net *net);
void hall_finish(Hall *hall);
// Returns the seconds until it should be called again.
double hall_poll(Hall *hall);
