// A render thread. It draws one shot at a time, and may start on the next while a GPU still works
// on the last.
#pragma once

#include "renderer/renderer.h"
#include "server/render_queue/render_job.h"

typedef struct RenderThreadOptions {
    BackendChoice backend;
    int threads;
    GlOptions gl;
    void (*wake)(void *context); // called from the render thread when a shot is finished, or it is
                                 // no longer busy
    void *context;
} RenderThreadOptions;

typedef struct RenderThread RenderThread;

RenderThread *render_thread_create(const RenderThreadOptions *options, Error *error);
void render_thread_destroy(RenderThread *render_thread);
const char *render_thread_backend(const RenderThread *render_thread);
// The shot is the painter's until it is `finished`. Another may be started once this is not busy.
void render_thread_start(RenderThread *render_thread, RenderJob *job);
bool render_thread_busy(RenderThread *render_thread);
