// The HUD, the legend and the rest of what lies over a picture. It is plain data, so the render
// thread can draw it, and it is drawn on the finished pixels, so it is alike on every back end.
#pragma once

#include "renderer/frame/backend.h"
#include "server/overlay/figure.h"

#define DOT "  \u00b7  " // between the items of a line

typedef struct Label {
    double x, y; // in pixels
    char text[256];
} Label;

// Empty text is not drawn.
typedef struct Overlay {
    double density;
    uint32_t background;
    Figure figure;
    char step[128], figures[128]; // the HUD's line has the count of sprites between them
    size_t sprites;
    char refusal[256], notice[256];
    char address[80]; // while the scene is empty
    Label tip;        // it has several lines
    struct {
        char text[128];
        double share;
    } timeline;
    bool hud, help, keys_need_ctrl;
} Overlay;

void overlay_draw(const Overlay *overlay, Image *image, const DrawStats *stats);

// For a picture that is on no display of ours.
static inline double overlay_density(int height) {
    return height > 900 ? height / 900.0 : 1;
}

// Whether a pixel row is on the timeline, and how far along it a pixel column is.
bool timeline_holds(double y, int height, double density);
double timeline_share(double x, int width, double density);

typedef struct Grouped {
    char text[32];
} Grouped;

// As in 1,000,000.
Grouped grouped(size_t number);
