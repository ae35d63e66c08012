#include "server/scene/plot_layout.h"

// In points.
enum { LEFT = 76, TOP = 40, RIGHT = 32, BOTTOM = 56 };
enum { Y_LABEL_WIDTH = 22, TITLE_HEIGHT = 31, LEGEND_WIDTH = 150, BOX_LABEL_ROOM = 64 };

Margins plot_margins(const ViewSettings *view_settings, const Camera *camera, int width, int height,
                     double pixel_ratio, double controls_height) {
    if (!view_settings->ticks || !camera->has_rect)
        return (Margins){0};
    const Text *title = view_settings->title;
    const double left = LEFT + (view_axis_label(view_settings, 1).size ? Y_LABEL_WIDTH : 0);
    const double top = TOP + (title && title->size ? TITLE_HEIGHT : 0);
    const bool has_charts = view_settings->plot && view_settings->plot->count;
    const double right = has_charts              ? CHARTS_GAP + charts_width(width / pixel_ratio)
                         : view_settings->legend ? LEGEND_WIDTH
                                                 : RIGHT;
    const double bottom = BOTTOM + controls_height;
    // In a small picture all of it shrinks, so that the plot keeps half of each side.
    const double ratio =
        fmin(pixel_ratio, fmin(width / (left + right), height / (top + bottom)) / 2);
    const double slack = 1e-6; // a ratio that differs by its rounding gives the same pixels
    return (Margins){(int)(left * ratio + slack), (int)(top * ratio + slack),
                     (int)(right * ratio + slack), (int)(bottom * ratio + slack), ratio};
}

double box_label_room(const ViewSettings *view_settings, int width, int height) {
    if (!view_settings->ticks)
        return 0;
    return fmin(BOX_LABEL_ROOM * overlay_pixel_ratio(height), MIN(width, height) / 5.0);
}
