// Turntable orbit, pan and zoom. Distances are in the pixels of a frame of the given size.
#pragma once

#include "renderer/frame/camera.h"

// Turns about the target, keeping `up` upright.
void camera_orbit(Camera *camera, double across, double down, int height);
// The scene follows the pointer.
void camera_pan(Camera *camera, double across, double down, int width, int height);
// What is at the pixel, at the target's depth, stays there. A factor under 1 zooms in.
void camera_zoom(Camera *camera, double factor, double x, double y, int width, int height);
// The same along axis 0 or 1 of a 2D view, which it stretches.
void camera_zoom_axis(Camera *camera, int axis, double factor, double pixel, int width, int height);
void camera_center(Camera *camera, const double point[3]);
// The axis that is nearest to its `up`.
int camera_up_axis(const Camera *camera);
// Turns it about its target, so that this axis stands as that one did.
void camera_set_up(Camera *camera, int axis);
// From the positive side of axis 0, 1 or 2; from the other if it is there already.
void camera_look_along(Camera *camera, int axis);
