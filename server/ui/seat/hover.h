// Keeps track of the sprite under a person's pointer.
#pragma once

#include "server/ui/seat/seat.h"

// Returns the seconds until it should be called again.
double hover_poll(Seat *seat);
