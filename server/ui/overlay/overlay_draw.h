// The HUD, the legend and the rest of what lies over a picture. It is plain data, so the render
// thread can draw it, and it is drawn on the finished pixels, so it is alike on every back end.
#pragma once

#include "renderer/frame/render_job.h"
#include "server/ui/overlay/control_panel.h"
#include "server/ui/overlay/figure_annotations.h"
#include "server/ui/overlay/highlights.h"
#include "server/ui/overlay/plot_axes.h"

#define DOT "  \u00b7  " // between the items of a line

typedef struct Tooltip {
    double x, y; // in pixels
    char text[2048];
} Tooltip;

// What the list of keys is about.
enum {
    HELP_SHOWN = 1,
    HELP_NAVIGATION = 2,
    HELP_SELECTION = 4,
    HELP_TIMELINE = 8,
    HELP_SPEED = 16,
    HELP_WINDOW = 32,
    HELP_CTRL = 64, // a program takes the plain keys
    HELP_PEOPLE = 128,
    HELP_MARKS = 256,
};

// Empty text is not drawn.
typedef struct Overlay {
    double pixel_ratio;
    PlotAxes plot_axes;
    Figure figure;
    Charts charts;
    char step[128], statistics[128]; // the HUD's line has the count of sprites between them
    size_t sprites;
    char last_error[256], notice[256];
    char address[80]; // while the scene is empty
    Tooltip tooltip;  // it has several lines
    Highlights highlights;
    char readout[12288]; // of the marks and the selection, in lines
    unsigned help;       // HELP_ bits; 0 for no list of keys
    bool figure_only, hud;
    Panel panel;
} Overlay;

// Finishes the picture of a job that is drawn, with any underlay and overlay that it has.
void overlay_draw(RenderJob *job);

typedef struct GroupedNumber {
    char text[32];
} GroupedNumber;

// As in 1,000,000.
GroupedNumber grouped(size_t number);
