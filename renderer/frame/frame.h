// All that a picture depends on. A frame is reference-counted, and never changes once it is shared.
#pragma once

#include "base/dynamic_array.h"
#include "renderer/frame/margins.h"

#include <stdatomic.h>

enum { MOST_PLANES = 6, MAX_VIEWS = 4 }; // the views are the main one and its shadow maps

// A box that may be tilted.
typedef struct Cell {
    double origin[3], vectors[3][3];
} Cell;

static inline Cell cell_of_box(const Box *box) {
    Cell cell = {.origin = {box->min[0], box->min[1], box->min[2]}};
    for (int axis = 0; axis < 3; axis++)
        cell.vectors[axis][axis] = box->max[axis] - box->min[axis];
    return cell;
}

// What the `view` call says of how objects are drawn.
typedef struct RenderSettings {
    uint32_t background;
    double occlusion, outline, shadows;
    double light[3];               // towards it, of unit length; zeros if it turns with the camera
    double planes[MOST_PLANES][4]; // a world sprite shows if n.p <= d for each [n, d]
    int plane_count;
    Cell cell; // that `repeat` follows: `view.cell`, or else `view.box`
    bool has_cell;
} RenderSettings;

static inline bool setting_has_effects(const RenderSettings *setting) {
    return setting->occlusion > 0 || setting->outline > 0;
}

typedef struct Frame {
    double time;
    Camera camera;
    int width, height; // with the margins
    Margins margins;
    double scale; // multiplies all that is measured in pixels
    bool sampled; // it has only some of a scene's rows
    RenderSettings setting;
    DYN_ARRAY(Object) objects; // with stats, in any order; the frame holds a reference to each
} Frame;

// The frame of what is inside its margins. It borrows the objects.
static inline Frame frame_plot(const Frame *frame) {
    Frame plot = *frame;
    plot.width = plot_width(frame->margins, frame->width);
    plot.height = plot_height(frame->margins, frame->height);
    plot.margins = (Margins){0};
    return plot;
}

// Of the world, in the whole picture's pixels.
static inline void frame_view(const Frame *frame, View *view) {
    view_init_within(view, &frame->camera, frame->width, frame->height, frame->margins);
}

// How a frame is to be drawn: the part of a RenderJob that a plan carries to its passes.
typedef struct Drawing {
    const Frame *frame;
    int supersample;
    bool depth;           // its depths will be read
    bool live;            // it is one of a viewer's run, in which automatic ranges are steadied
    const Sprites *field; // the object whose density field will be read, or NULL
    size_t most_rows;     // with more in view a fair sample is drawn; 0 for no limit
    const atomic_bool *cancelled; // any thread sets it to end the work early; it may be NULL
} Drawing;

static inline bool drawing_cancelled(const Drawing *drawing) {
    return drawing->cancelled && *drawing->cancelled;
}

// NULL when memory runs out.
Frame *frame_create(void);
// False when memory runs out.
bool frame_add(Frame *frame, Object object);
size_t frame_rows(const Frame *frame);
