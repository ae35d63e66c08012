// Picking for clicks, drags and rubber-band selections, and their events.
#pragma once

#include "server/ui/seat/seat.h"

// If that takes a worker, the seat is busy until just before `then`.
void pointer_pick(Seat *seat, const Action *action, void (*then)(Seat *seat));
void write_modifiers(MsgpackWriter *writer, unsigned modifiers);
