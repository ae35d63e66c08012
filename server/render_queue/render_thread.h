// A render thread. It draws one job and its overlay at a time, and may start on the next while a
// GPU still works on the last.
#pragma once

#include "renderer/renderer.h"
#include "server/ui/overlay/overlay_draw.h"

typedef struct RenderThreadOptions {
    BackendChoice backend;
    int threads;
    GlOptions gl;
    void (*wake)(void *context); // called from the render thread when a job changes its stage
    void *context;
} RenderThreadOptions;

typedef struct RenderThread RenderThread;

// `backend` gets the name of the one that it draws with.
RenderThread *render_thread_create(const RenderThreadOptions *options, const char **backend,
                                   Error *error);
void render_thread_destroy(RenderThread *render_thread);
// The job is the thread's until it is JOB_FINISHED. Another may be started once it is past
// JOB_DRAWING.
void render_thread_start(RenderThread *render_thread, RenderJob *job);
