// Who waits for a frame. Each shot takes its snapshot only when its turn comes, so there is never a
// backlog of old frames. One that waits behind slow shots gets a painter of its own.
#pragma once

#include "server/render_queue/render_thread.h"

enum { MOST_PAINTERS = 16 };

typedef struct RenderSlot {
    RenderThread *render_thread; // or NULL
    RenderJob *job;              // or NULL
    RenderJob *last; // the one before, while its picture is on its way from a GPU; or NULL
    double since;    // when it began its shot, or ended the last
    bool crowded;    // another was at work during its shot
} RenderSlot;

typedef struct RenderQueue {
    RenderThreadOptions options;
    RenderSlot slots[MOST_PAINTERS]; // the first always has its painter
    double no_spare_until;
    ListNode waiting;
    uint64_t frames;
    DrawStats stats; // of the last frame
    size_t active_areas;
} RenderQueue;

// It must be finished even if this fails.
bool render_queue_init(RenderQueue *queue, const RenderThreadOptions *options, Error *error);
void render_queue_finish(RenderQueue *queue);
const char *render_queue_backend(const RenderQueue *queue);

// Its `done` is called once, from one of the two below, and soon if it is cancelled.
void render_queue_submit(RenderQueue *queue, RenderJob *job);
// Hands back the shots that are done.
void render_queue_collect(RenderQueue *queue);
// Starts those that can be. Returns the seconds until it should be called again.
double render_queue_start(RenderQueue *queue);
