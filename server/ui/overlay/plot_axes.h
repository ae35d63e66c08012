// `view.ticks`: the frame of a 2D plot, or three edges of the box in 3D, with ticks and labels. It
// is plain data, gathered on the scene's thread and drawn on any other.
#pragma once

#include "server/scene/scene.h"
#include "server/ui/overlay/axis_ticks.h"
#include "server/ui/overlay/canvas.h"

// The part of an axis that is in the picture.
typedef struct AxisEdge {
    bool shows;
    double ends[2][3]; // in pixels, and homogeneous: x and y are to be divided by the third
    double range[2];   // the coordinate at those ends
    double outward[2]; // the side that its labels are on, as a unit vector
    SafeText label;
} AxisEdge;

// Zeroed, there is nothing to draw.
typedef struct PlotAxes {
    AxisEdge edges[3];
    Margins margins;
    double pixel_ratio;
    bool boxless; // in 3D, no box is drawn for the edges to lie on
} PlotAxes;

// For a zeroed `axes`, and a scene that has ticks.
void plot_axes_describe(PlotAxes *axes, Scene *scene, const Frame *frame, double pixel_ratio);
// Returns the pixel at which the text above a frame's top left corner ends, or 0.
double plot_axes_draw(const PlotAxes *axes, Image *image, uint32_t background);
// How far apart the ticks along x or y are, in a frame that has margins.
double plot_tick_step(const Frame *frame, int axis);
