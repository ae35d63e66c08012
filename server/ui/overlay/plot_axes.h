// `view.ticks`: the frame of a 2D plot, or three edges of the box in 3D, with ticks and labels. It
// is plain data, gathered on the scene's thread and drawn on any other.
#pragma once

#include "server/scene/scene.h"
#include "server/ui/overlay/canvas.h"

// Zeroed, there is nothing to draw.
typedef struct PlotAxes {
    bool shown;
    SafeText labels[3];
    Box extent; // of the scene, if the frame has neither margins nor a cell
} PlotAxes;

// For a zeroed `axes`, and a scene that has ticks.
void plot_axes_describe(PlotAxes *axes, Scene *scene, const Frame *frame);
// Returns the pixel at which the text above a frame's top left corner ends, or 0.
double plot_axes_draw(const PlotAxes *axes, const Canvas *picture);
// How far apart the ticks along x or y are, in a frame that has margins.
double plot_tick_step(const Frame *frame, int axis);
