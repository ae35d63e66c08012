// The render thread. It draws one shot at a time.
#pragma once

#include "base/list.h"
#include "renderer/renderer.h"
#include "server/overlay/overlay.h"

// A request for a picture, and then the picture.
typedef struct Shot {
    Link link;
    int width, height; // 0 for the frame's
    int supersample;
    bool depth, with_overlay;
    bool interactive; // someone steers it, so its overlay has the controls
    void (*done)(struct Shot *shot);

    // Taken when its turn comes, so that it shows the newest state.
    Frame *frame;
    Overlay *overlay;
    uint64_t version, steps;
    size_t active_areas;
    bool animated;

    Image image; // it has no pixels if memory ran out
    DrawStats stats;
} Shot;

// Releases what it holds, and zeroes it.
void shot_finish(Shot *shot);

typedef struct Painter Painter;

// `wake` is called, from the render thread, when a shot is done.
Painter *painter_create(BackendChoice choice, int threads, void (*wake)(void *), void *context,
                        Error *error);
void painter_destroy(Painter *painter);
const char *painter_backend(const Painter *painter);
// The shot is the painter's until it is no longer busy.
void painter_start(Painter *painter, Shot *shot);
bool painter_busy(Painter *painter);
