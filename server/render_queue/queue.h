// The queue of render jobs. A job takes its snapshot only when it starts, so there is never a
// backlog of old frames. One that waits behind slow jobs gets a spare thread.
//
// Only the first thread can have the GL device. Spare threads draw with the cpu back end, which
// reads the scene's rows where they lie, so they cost no upload and no GPU memory.
#pragma once

#include "server/render_queue/render_thread.h"

enum { MAX_RENDER_THREADS = 16 };

// It belongs to the network thread.
typedef struct RenderQueue {
    const char *backend; // of the first thread
    RenderThreadOptions spare_options;
    RenderThread *threads[MAX_RENDER_THREADS]; // all but the first are spare, and may be NULL
    double last_used[MAX_RENDER_THREADS];
    double no_spare_until;
    ListNode waiting, running;
    uint64_t frames;
    DrawStats stats; // of the last frame
    size_t active_areas;
} RenderQueue;

// It must be finished even if this fails.
bool render_queue_init(RenderQueue *queue, const RenderThreadOptions *options, Error *error);
void render_queue_finish(RenderQueue *queue);

// Its `done` is called once, from one of the two below, and soon if it is cancelled.
void render_queue_submit(RenderQueue *queue, RenderJob *job);
// Hands back the jobs that are finished.
void render_queue_collect(RenderQueue *queue);
// Starts those that can be. Returns the seconds until it should be called again.
double render_queue_start(RenderQueue *queue);
