// Maps a seat's input to actions, and carries them out.
#pragma once

#include "server/ui/seat/seat.h"

// Ends the user's drag and releases their keys, and the seat.
void seat_leave(Seat *seat);

// `named` is the picture that the user saw, and may be NULL. False if the seat is busy with it
// for a while, and then `done` follows, unless it is NULL.
bool seat_input(Seat *seat, const Input *input, const PresentedFrame *named,
                void (*done)(void *context), void *context);

// One that the pointer and the keys have no part in may also come from a call.
void seat_perform(Seat *seat, const Action *action);
