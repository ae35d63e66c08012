// The axes, the ground grid and the box. They are an object of lines, so they share the depth
// buffer and look alike on every back end.
#pragma once

#include "server/scene/scene.h"

// False when memory runs out.
bool guides_add(Frame *frame, const ViewSettings *view_settings, int supersample,
                double pixel_ratio);
// The length of an axis for this camera.
double guides_axis_length(const Frame *frame, int axis);
// The greatest that is 1, 2 or 5 times a power of ten.
double round_length(double most);
extern const uint32_t AXIS_COLORS[3];
