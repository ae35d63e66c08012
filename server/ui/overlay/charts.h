// A line chart of each series in `view.plot` against the step. They stand one above another, and
// share their steps. They are gathered on the scene's thread, and drawn on any other.
#pragma once

#include "server/ui/overlay/canvas.h"
#include "server/viewport/viewport.h"

enum { MAX_CHARTS = 16 };

typedef struct Chart {
    SafeText name;
    const Series *series; // retained, or NULL
    double value;         // at the step on show, or NaN
} Chart;

// Zeroed, there are none.
typedef struct Charts {
    double pixel_ratio;
    double x, y, width, height; // of their panel, in points
    double row_height;
    bool in_margin;
    double steps[2], step; // the ends of their axis, and the step on show
    int count, hidden;     // those that fit, and the others
    Chart items[MAX_CHARTS];
} Charts;

typedef struct ChartOptions {
    const Viewport *viewport;
    Margins margins; // with none, the charts cover the lower right corner
    double step;
    double timeline_steps; // that the axis must hold, or 0
    const SeriesSet *series;
    const SeriesSet *recorded; // as a recording leaves them at its end, or NULL
} ChartOptions;

void charts_init(Charts *charts, const ViewSettings *view_settings, const ChartOptions *options);
void charts_finish(Charts *charts);
void charts_draw(const Charts *charts, const Canvas *picture);
// The step that a point stands for. A sample that is close to it wins, so a spike can be hit.
double charts_step_at(const Charts *charts, double x, double y);
