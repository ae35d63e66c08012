// Gathers the overlay of a seat's picture: the HUD, the tooltip and the controls.
#pragma once

#include "server/ui/seat/seat.h"

// Reference-counted, or NULL when memory runs out.
Overlay *overlay_build(Seat *seat, Scene *scene, const Viewport *viewport, const Frame *frame);
// The controls that an input may be aimed at.
void input_panel_build(const Seat *seat, const Input *input, Panel *panel);
// The charts of a picture with these margins. They must be finished.
void charts_build(Charts *charts, const Seat *seat, const Scene *scene, const Viewport *viewport,
                  Margins margins);
void title_build(const SeatRegistry *registry, const DrawStats *stats, char *title, size_t size);
// The points that the seat's controls take along the bottom of this picture.
double controls_height(const Seat *seat, const Viewport *viewport);
