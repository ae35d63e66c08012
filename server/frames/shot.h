// A request for a picture, and then the picture.
#pragma once

#include "base/list.h"
#include "renderer/frame/backend.h"
#include "server/overlay/overlay.h"

typedef struct Shot {
    Link link;
    // Sets `drawing` and `overlay` when its turn comes, so that it shows the newest state. False if
    // it cannot be drawn.
    bool (*prepare)(struct Shot *shot);
    void (*done)(struct Shot *shot);
    bool alone; // it found no memory beside other shots, so it waits for them
    atomic_bool cancelled;

    Drawing drawing;  // the shot holds references to its frame and its field
    Overlay *overlay; // a counted block, or NULL
    Destination destination;
    size_t active_areas;

    atomic_bool finished; // the painter has done with it
    bool drawn;           // false if it was cancelled, or memory ran out
    Image image;
    struct Slide *slide; // see Delivery
    DrawStats stats;
} Shot;

// Releases what was prepared and drawn.
static inline void shot_clear(Shot *shot) {
    mem_release(shot->drawing.frame);
    mem_release(shot->drawing.field);
    mem_release(shot->overlay);
    image_finish(&shot->image);
    mem_release(shot->slide);
    shot->slide = NULL;
    shot->drawing = (Drawing){0};
    shot->overlay = NULL;
    shot->drawn = false;
    shot->image = (Image){0};
}
