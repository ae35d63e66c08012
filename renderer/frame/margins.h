// The empty border of a framed plot. The camera fills the plot inside it, and the renderer draws
// only that.
#pragma once

#include "renderer/frame/camera.h"
#include "renderer/image/image.h"

// Zeroed, the plot is the whole picture, and has no frame.
typedef struct Margins {
    int left, top, right, bottom;
    double pixel_ratio; // the pixels to a point of the ticks and labels in them
} Margins;

static inline bool margins_exist(Margins margins) {
    return margins.pixel_ratio > 0;
}

// From the size of the whole picture.
static inline int plot_width(Margins margins, int width) {
    return width - margins.left - margins.right;
}

static inline int plot_height(Margins margins, int height) {
    return height - margins.top - margins.bottom;
}

// As view_init() for the plot, but its pixels count from the corner of the whole picture.
void view_init_within(View *view, const Camera *camera, int width, int height, Margins margins);
// Takes a picture of the plot to the whole one. False when memory runs out.
bool image_add_margins(Image *image, Margins margins, uint32_t color);
