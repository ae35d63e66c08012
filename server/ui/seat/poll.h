// Keeps every seat current.
#pragma once

#include "server/ui/seat/registry.h"

void registry_init(ViewerRegistry *registry, LiveScene *live, RenderQueue *frames, Net *net);
void registry_finish(ViewerRegistry *registry);
// Returns the seconds until it should be called again.
double registry_poll(ViewerRegistry *registry);
