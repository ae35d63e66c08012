// A request for a picture, and then the picture.
#pragma once

#include "base/linked_list.h"
#include "renderer/frame/backend.h"
#include "server/ui/overlay/overlay.h"

typedef struct RenderJob {
    ListNode link;
    // Sets `drawing` and `overlay` when its turn comes, so that it shows the newest state. False if
    // it cannot be drawn.
    bool (*prepare)(struct RenderJob *job);
    void (*done)(struct RenderJob *job);
    bool alone; // it found no memory beside other shots, so it waits for them
    atomic_bool cancelled;

    Drawing drawing;  // the shot holds references to its frame and its field
    Overlay *overlay; // a counted block, or NULL
    Destination destination;
    size_t active_areas;

    atomic_bool finished; // the painter has done with it
    bool drawn;           // false if it was cancelled, or memory ran out
    Image image;
    struct SharedTexture *shared_texture; // see Delivery
    DrawStats stats;
} RenderJob;

// Releases what was prepared and drawn.
static inline void job_clear(RenderJob *job) {
    mem_release(job->drawing.frame);
    mem_release(job->drawing.field);
    mem_release(job->overlay);
    image_finish(&job->image);
    mem_release(job->shared_texture);
    job->shared_texture = NULL;
    job->drawing = (Drawing){0};
    job->overlay = NULL;
    job->drawn = false;
    job->image = (Image){0};
}
