// Holds a client's pictures while the person may still be looking at them. That is for a second
// after the next is drawn, unless the client says which one has reached the person: then that one
// and all later ones are held, as a notebook's input can wait for a whole cell.
#pragma once

#include "server/ui/seat/seat.h"

// False when memory runs out.
bool seat_has_seen(Seat *seat, uint64_t number);
// Notes a new picture, and lets go of those that cannot be kept.
void unseen_poll(Seat *seat);
// The picture that an input names. Where none is held by that number, it is a lost one for such a
// client, and NULL for any other.
const ShownFrame *seat_find_picture(Seat *seat, uint64_t number);
