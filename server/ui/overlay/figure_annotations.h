// What explains a picture: its heading, legend, tripod, scale bar and the labels of its axes. It is
// plain data, gathered on the scene's thread and drawn on any other.
#pragma once

#include "server/ui/overlay/charts.h"
#include "server/ui/overlay/color_legend.h"
#include "server/viewport/viewport.h"

// Empty text is not drawn.
typedef struct Figure {
    SafeText title, step_label;
    SafeText unit;   // of the scale bar
    Legends legends; // with margins they go in the right one, and the rest inside them
    bool axes, tripod;
} Figure;

// Its legends must be finished.
void figure_describe(Figure *figure, Scene *scene, const Viewport *viewport, const Frame *frame,
                     DrawnCategories drawn[LIMIT_LEGENDS]);
// All but the heading, leaving the lowest `bottom` points clear. Returns the width that is taken
// at the top right.
double figure_draw(Figure *figure, const Charts *charts, Canvas *picture, double bottom);
// The title and the step's label, to the left of what the legend has `taken`.
void figure_draw_heading(const Figure *figure, Canvas *canvas, double taken);
