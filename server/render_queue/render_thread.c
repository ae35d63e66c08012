#include "server/render_queue/render_thread.h"

#include "base/platform/thread.h"

#define GLANCE_SECONDS 0.001 // how often it looks for a new shot while it waits for the GPU

struct RenderThread {
    Thread thread;
    RenderThreadOptions options;

    Lock lock; // for the rest
    Condition changed;
    const char *backend;
    Error error;
    RenderJob *job;
    bool stopping;
};

// A shot that has been drawn, and whose picture may still be on its way.
typedef struct Parcel {
    RenderJob *job; // or NULL
    Delivery delivery;
    bool sent;
} Parcel;

static void release_picture(Parcel *parcel) {
    image_finish(&parcel->job->image);
    mem_release(parcel->delivery.shared_texture);
    parcel->delivery.shared_texture = NULL;
}

static void send(Renderer *renderer, Parcel *parcel, RenderJob *job) {
    *parcel = (Parcel){
        .job = job,
        .delivery = {.destination = job->destination, .image = &job->image, .stats = &job->stats}};
    parcel->sent = renderer_draw(renderer, &job->drawing, &job->stats) &&
                   renderer_send(renderer, &parcel->delivery);
}

static bool has_arrived(const Renderer *renderer, const Parcel *parcel, double seconds) {
    return !parcel->sent || renderer_arrived(renderer, &parcel->delivery, seconds);
}

// A frame that the GPU loses is drawn once more.
static void receive(Renderer *renderer, Parcel *parcel) {
    RenderJob *job = parcel->job;
    job->drawn = parcel->sent && renderer_receive(renderer, &parcel->delivery);
    if (parcel->sent && !job->drawn) {
        release_picture(parcel);
        send(renderer, parcel, job);
        job->drawn = parcel->sent && renderer_receive(renderer, &parcel->delivery);
    }
    if (!job->drawn)
        release_picture(parcel);
    else if (job->overlay)
        overlay_draw(job->overlay, &job->image, &job->stats);
    job->shared_texture = parcel->delivery.shared_texture;
    parcel->job = NULL;
    job->finished = true;
}

// The next shot, or NULL. It waits for one unless it has other work.
static RenderJob *next_job(RenderThread *render_thread, bool idle) {
    lock_acquire(&render_thread->lock);
    while (idle && !render_thread->job && !render_thread->stopping)
        condition_wait(&render_thread->changed, &render_thread->lock);
    RenderJob *job = render_thread->stopping ? NULL : render_thread->job;
    lock_release(&render_thread->lock);
    return job;
}

static void become_free(RenderThread *render_thread) {
    lock_acquire(&render_thread->lock);
    render_thread->job = NULL;
    lock_release(&render_thread->lock);
}

// A new shot goes to the GPU before the last one is waited for, so the GPU does not stand idle.
static void paint_shots(RenderThread *render_thread, Renderer *renderer) {
    Parcel parcels[2] = {0}, *last = &parcels[0], *next = &parcels[1];
    for (RenderJob *job; (job = next_job(render_thread, !last->job)) || last->job;) {
        if (!job && !has_arrived(renderer, last, GLANCE_SECONDS))
            continue;
        if (job)
            send(renderer, next, job);
        if (last->job)
            receive(renderer, last);
        if (job && has_arrived(renderer, next, 0))
            receive(renderer, next);
        if (job)
            become_free(render_thread);
        Parcel *empty = last;
        last = next;
        next = empty;
        render_thread->options.wake(render_thread->options.context);
    }
}

// A GL context stays on the thread that made it, so the renderer lives here.
static void paint(void *argument) {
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
    paint_shots(render_thread, renderer);
    renderer_destroy(renderer);
}

static void render_thread_finish(void *block) {
    RenderThread *render_thread = block;
    condition_finish(&render_thread->changed);
    lock_finish(&render_thread->lock);
}

RenderThread *render_thread_create(const RenderThreadOptions *options, Error *error) {
    RenderThread *render_thread = mem_object(sizeof *render_thread, render_thread_finish);
    if (render_thread) {
        render_thread->options = *options;
        lock_init(&render_thread->lock);
        condition_init(&render_thread->changed);
    }
    if (!render_thread || !thread_start(&render_thread->thread, paint, render_thread)) {
        mem_release(render_thread);
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the render thread");
        return NULL;
    }
    lock_acquire(&render_thread->lock);
    while (!render_thread->backend && !render_thread->error.code)
        condition_wait(&render_thread->changed, &render_thread->lock);
    lock_release(&render_thread->lock);
    if (render_thread->backend)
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

const char *render_thread_backend(const RenderThread *render_thread) {
    return render_thread->backend;
}

void render_thread_start(RenderThread *render_thread, RenderJob *job) {
    job->finished = false;
    lock_acquire(&render_thread->lock);
    render_thread->job = job;
    lock_release(&render_thread->lock);
    condition_wake_one(&render_thread->changed);
}

bool render_thread_busy(RenderThread *render_thread) {
    lock_acquire(&render_thread->lock);
    bool busy = render_thread->job;
    lock_release(&render_thread->lock);
    return busy;
}
