// A series as a smooth line, at a cost that follows the plot's size rather than the line's length.
#pragma once

#include "server/scene/series.h"
#include "server/ui/overlay/canvas.h"

// A rectangle in points, and the steps and values at its edges.
typedef struct CurveArea {
    double x, y, width, height;
    double steps[2], values[2];
    bool has_values;
} CurveArea;

static inline double curve_x(const CurveArea *area, double step) {
    return area->x + area->width * (step - area->steps[0]) / (area->steps[1] - area->steps[0]);
}

// Halves keep a difference finite.
static inline double curve_y(const CurveArea *area, double value) {
    const double *range = area->values;
    return area->y + area->height * ((range[1] / 2 - value / 2) / (range[1] / 2 - range[0] / 2));
}

// The area holds all the samples. Nothing is drawn if memory runs out.
void curve_draw(Canvas *canvas, const CurveArea *area, const Series *series, uint32_t color);
