// What a user does with their own view, by a key, a click or a page's button.
#pragma once

#include "server/ui/seat/seat.h"

// Whether their camera follows their last mark. It stays where it is when that ends.
void seat_track(Seat *seat, bool tracks);
// Marks what was clicked in a frame of that time: see inspection_mark().
void seat_mark(Seat *seat, const Hit *hit, double time, bool stays);
// Takes away their marks and their selection.
void seat_unmark(Seat *seat);
// A negative axis stands for the next.
void seat_set_up(Seat *seat, int axis);
// Whether a legend of their last picture has a swatch at the input's place.
bool seat_is_on_swatch(const Seat *seat, const Input *input);
// Hides or shows that category.
void seat_toggle_swatch(Seat *seat, const Input *input);
// Whether they look straight at a scene that has no depth, without perspective.
bool seat_faces_flat_scene(const Seat *seat);
