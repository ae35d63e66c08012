// The result of `panel`: all that a page needs to draw its controls.
#pragma once

#include "server/ui/seat/seat.h"

void write_panel(MsgpackWriter *writer, Seat *seat);
