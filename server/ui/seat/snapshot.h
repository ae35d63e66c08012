// The scene as one person sees it.
#pragma once

#include "server/ui/seat/seat.h"

// As scene_snapshot(), without the objects that the person has hidden.
Frame *seat_snapshot(const Seat *seat, const Camera *camera, int width, int height, double scale,
                     const double *only, size_t *active_areas);
// The scene now, for the pixels of an input.
Frame *seat_present(const Seat *seat, const Input *input, const double *only);
// Whether it may differ at another scene time.
bool frame_is_animated(const Scene *scene, const Frame *frame);
