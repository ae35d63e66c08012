// Picking for clicks, drags, rubber-band selections and the hover, and their events.
#pragma once

#include "server/ui/seat/seat.h"

// If that takes a worker, the seat is busy until just before `then`.
void pointer_pick(Seat *seat, const Action *action, void (*then)(Seat *seat));
// Returns the seconds until it should be called again.
double hover_poll(Seat *seat);
void write_modifiers(MsgpackWriter *writer, unsigned modifiers);
