// What a user sees, as the Python and the command line that draw it again.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/ui/seat/seat.h"

// Each is plain text, for a picture of this viewport of the user's scene.
void write_view_as_python(MsgpackWriter *text, const Seat *seat, const Viewport *viewport);
void write_view_as_command(MsgpackWriter *text, const Seat *seat, const Viewport *viewport);
