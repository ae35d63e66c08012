// The room that `view.ticks` takes. It depends on the settings and the picture's size, and never on
// the rows or the range in view, so a plot keeps its place while it is panned and on every MPI
// rank.
#pragma once

#include "server/scene/view_settings.h"

#include <math.h>

// For a picture that is on no display of ours.
static inline double overlay_pixel_ratio(double height) {
    return height > 900 ? height / 900.0 : 1;
}

enum { CHARTS_GAP = 20 }; // in points, between a plot and its charts

// In points, for a picture of this width.
static inline double charts_width(double across) {
    return across < 740 ? 200 : across > 1260 ? 340 : round(across * 0.27);
}

// None unless the view has ticks and is 2D. Controls take the lowest `controls_height` points.
Margins plot_margins(const ViewSettings *view_settings, const Camera *camera, int width, int height,
                     double pixel_ratio, double controls_height);
// The pixels that a fit in 3D leaves round the box, for its labels.
double box_label_room(const ViewSettings *view_settings, int width, int height);
