// The private `_viewport` of `list`: what a client needs to draw a person's picture on other
// servers, and to rebuild this scene's overlay on one.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/ui/seat/seat.h"

// What the object's legend explains, or nil if it has none.
void write_legend_details(MsgpackWriter *result, Object object);
// {camera, look, calls, bounds}, for a picture of this size.
void write_viewport_details(MsgpackWriter *result, const Seat *seat, int width, int height,
                            double scale);
