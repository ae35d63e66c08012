#include "server/render_queue/render_thread.h"

#include "base/platform/thread.h"

#define POLL_SECONDS 0.001 // how often it looks for a new job while it waits for the GPU

struct RenderThread {
    Thread thread;
    RenderThreadOptions options;

    Lock lock; // for the rest
    Condition changed;
    const char *backend;
    Error error;
    RenderJob *job; // started, and not yet taken
    bool stopping;
};

// The next job, or NULL. It waits for one if it is idle.
static RenderJob *take_job(RenderThread *render_thread, bool idle) {
    lock_acquire(&render_thread->lock);
    while (idle && !render_thread->job && !render_thread->stopping)
        condition_wait(&render_thread->changed, &render_thread->lock);
    RenderJob *job = render_thread->stopping ? NULL : render_thread->job;
    render_thread->job = NULL;
    lock_release(&render_thread->lock);
    return job;
}

static void finish_job(Renderer *renderer, RenderJob *job) {
    if (renderer_complete(renderer, job))
        overlay_draw(job);
    job->stage = JOB_FINISHED;
}

// A new job goes to the GPU before the last one is waited for, so the GPU does not stand idle.
static void run_jobs(RenderThread *render_thread, Renderer *renderer) {
    RenderJob *in_flight = NULL;
    for (RenderJob *job; (job = take_job(render_thread, !in_flight)) || in_flight;) {
        if (!job && !renderer_wait(renderer, in_flight, POLL_SECONDS))
            continue;
        if (job)
            renderer_submit(renderer, job);
        if (in_flight)
            finish_job(renderer, in_flight);
        in_flight = job && !renderer_wait(renderer, job, 0) ? job : NULL;
        if (in_flight)
            in_flight->stage = JOB_IN_FLIGHT;
        else if (job)
            finish_job(renderer, job);
        render_thread->options.wake(render_thread->options.context);
    }
}

// A GL context stays on the thread that made it, so the renderer lives here.
static void thread_main(void *argument) {
    RenderThread *render_thread = argument;
    const RenderThreadOptions *options = &render_thread->options;
    Error error = {0};
    Renderer *renderer = renderer_create(options->backend, options->threads, &options->gl, &error);
    lock_acquire(&render_thread->lock);
    if (renderer)
        render_thread->backend = renderer_backend(renderer);
    else
        render_thread->error = error;
    condition_wake_all(&render_thread->changed);
    lock_release(&render_thread->lock);
    if (!renderer)
        return;
    run_jobs(render_thread, renderer);
    renderer_destroy(renderer);
}

static void render_thread_finish(void *block) {
    RenderThread *render_thread = block;
    condition_finish(&render_thread->changed);
    lock_finish(&render_thread->lock);
}

RenderThread *render_thread_create(const RenderThreadOptions *options, const char **backend,
                                   Error *error) {
    RenderThread *render_thread = mem_object(sizeof *render_thread, render_thread_finish);
    if (render_thread) {
        render_thread->options = *options;
        lock_init(&render_thread->lock);
        condition_init(&render_thread->changed);
    }
    if (!render_thread || !thread_start(&render_thread->thread, thread_main, render_thread)) {
        mem_release(render_thread);
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the render thread");
        return NULL;
    }
    lock_acquire(&render_thread->lock);
    while (!render_thread->backend && !render_thread->error.code)
        condition_wait(&render_thread->changed, &render_thread->lock);
    lock_release(&render_thread->lock);
    *backend = render_thread->backend;
    if (*backend)
        return render_thread;
    error_set(error, render_thread->error.code, "cannot draw with gl: %s; try --backend cpu",
              render_thread->error.message);
    render_thread_destroy(render_thread);
    return NULL;
}

void render_thread_destroy(RenderThread *render_thread) {
    lock_acquire(&render_thread->lock);
    render_thread->stopping = true;
    condition_wake_one(&render_thread->changed);
    lock_release(&render_thread->lock);
    thread_join(&render_thread->thread);
    mem_release(render_thread);
}

void render_thread_start(RenderThread *render_thread, RenderJob *job) {
    lock_acquire(&render_thread->lock);
    render_thread->job = job;
    lock_release(&render_thread->lock);
    condition_wake_one(&render_thread->changed);
}
