#include "renderer/effects/ssao/ssao_taps.h"

#define GOLDEN_SHARE 0.6180339887
// Shares of the picture's height.
#define NEAR_FIRST (1.5 / 720)
#define NEAR_LAST (9.0 / 720)
#define FAR_LAST 0.22
#define HIGHEST_OCCLUDER 0.45

#define STEEPEST_OCCLUDER 5.0

enum { GRID_ROWS = 180, WIDEST_OUTLINE = 64 };

// `radius` is in cells of `step` pixels. It widens `margin` to hold the tap.
static Tap make_tap(double radius, double angle, int step, int height, int *margin) {
    double x = round(MAX(radius, 1) * cos(angle)), y = round(MAX(radius, 1) * sin(angle));
    double distance = hypot(x, y) * step;
    double steepest = MIN(STEEPEST_OCCLUDER, HIGHEST_OCCLUDER * height / distance);
    *margin = MAX(*margin, (int)MAX(fabs(x), fabs(y)));
    return (Tap){(float)x, (float)y, (float)(1 / distance), (float)(2 / steepest)};
}

// The taps lie on a spiral, closer together towards its middle.
static double spiral_radius(int tap, int count, double first, double last) {
    return first + (last - first) * pow((tap + 0.5) / count, 1.25);
}

void ssao_taps_init(SsaoTaps *shading, const Plan *plan, const Layer *layer) {
    const RenderSettings *setting = &plan->frame->setting;
    const View *view = layer->view;
    const int height = plan->height, step = MAX(1, (height + GRID_ROWS / 2) / GRID_ROWS);
    *shading =
        (SsaoTaps){.occlusion = (float)setting->occlusion,
                   .outline = (float)setting->outline,
                   .depth_scale = (float)(view->orthographic ? view->focal : view->focal * log(2)),
                   .step = step,
                   .tolerance = 3.0F * (float)height / GRID_ROWS,
                   .columns = (plan->width + step - 1) / step,
                   .rows = (height + step - 1) / step};
    for (int i = 0; i < NEAR_TAPS; i++) {
        double radius = spiral_radius(i, NEAR_TAPS, NEAR_FIRST, NEAR_LAST) * height;
        shading->close[i] = make_tap(radius, i * PI * GOLDEN_SHARE, 1, height, &shading->margin);
    }
    for (int i = 0; i < FAR_TAPS; i++) {
        double radius = spiral_radius(i, FAR_TAPS, NEAR_LAST, FAR_LAST) * height / step;
        shading->distant[i] =
            make_tap(radius, i * PI * GOLDEN_SHARE, step, height, &shading->grid_margin);
    }
    double width = MIN(plan->frame->scale * plan->supersample, WIDEST_OUTLINE);
    for (int i = 0; i < OUTLINE_TAPS; i++)
        shading->edges[i] = make_tap(width, i * PI / OUTLINE_TAPS, 1, height, &shading->margin);
}
