// What a page offers for the look of the object that its user has opened, and for a slice.
#pragma once

#include "server/ui/seat/seat.h"

// Nil if they have opened none.
void write_look_choices(MsgpackWriter *writer, const Seat *seat);
