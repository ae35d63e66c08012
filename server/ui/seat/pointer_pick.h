// The actions that ask which sprites are under the pointer: clicks, drags and selections.
#pragma once

#include "server/ui/seat/seat.h"

// If that takes a worker, the seat is busy until just before `then`.
void pointer_pick(Seat *seat, const Action *action, void (*then)(Seat *seat));
void write_modifiers(MsgpackWriter *writer, unsigned modifiers);
