// Keeps track of the sprite under a user's pointer.
#pragma once

#include "server/ui/seat/seat.h"

// Returns the seconds until it should be called again.
double hover_poll(Seat *seat);
