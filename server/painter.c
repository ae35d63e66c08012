#include "server/painter.h"

#include <pthread.h>

struct Painter {
    pthread_t thread;
    BackendChoice choice;
    int threads;
    void (*wake)(void *);
    void *context;

    pthread_mutex_t lock; // for the rest
    pthread_cond_t changed;
    const char *backend;
    Error error;
    Shot *shot;
    bool stopping;
};

void shot_finish(Shot *shot) {
    if (!shot->done)
        return;
    mem_release(shot->frame);
    mem_release(shot->overlay);
    image_finish(&shot->image);
    *shot = (Shot){0};
}

// A GL context stays on the thread that made it, so the renderer lives here.
static void *paint(void *argument) {
    Painter *painter = argument;
    pthread_mutex_lock(&painter->lock);
    Error error = {0};
    Renderer *renderer = renderer_create(painter->choice, painter->threads, &error);
    if (renderer)
        painter->backend = renderer_backend(renderer);
    else
        painter->error = error;
    pthread_cond_broadcast(&painter->changed);
    while (renderer && !painter->stopping) {
        Shot *shot = painter->shot;
        if (!shot) {
            pthread_cond_wait(&painter->changed, &painter->lock);
            continue;
        }
        pthread_mutex_unlock(&painter->lock);
        Drawing drawing = {
            .frame = shot->frame, .supersample = shot->supersample, .depth = shot->depth};
        if (renderer_draw(renderer, &drawing, &shot->stats) &&
            renderer_read(renderer, &shot->image, &shot->stats) && shot->overlay)
            overlay_draw(shot->overlay, &shot->image, &shot->stats);
        pthread_mutex_lock(&painter->lock);
        painter->shot = NULL;
        painter->wake(painter->context);
    }
    pthread_mutex_unlock(&painter->lock);
    if (renderer)
        renderer_destroy(renderer);
    return NULL;
}

Painter *painter_create(BackendChoice choice, int threads, void (*wake)(void *), void *context,
                        Error *error) {
    Painter *painter = mem_alloc(sizeof *painter);
    if (painter)
        *painter = (Painter){.choice = choice,
                             .threads = threads,
                             .wake = wake,
                             .context = context,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER};
    if (!painter || pthread_create(&painter->thread, NULL, paint, painter)) {
        mem_release(painter);
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the render thread");
        return NULL;
    }
    pthread_mutex_lock(&painter->lock);
    while (!painter->backend && !painter->error.code)
        pthread_cond_wait(&painter->changed, &painter->lock);
    pthread_mutex_unlock(&painter->lock);
    if (painter->backend)
        return painter;
    error_set(error, painter->error.code, "cannot draw with gl: %s; try --backend cpu",
              painter->error.message);
    painter_destroy(painter);
    return NULL;
}

void painter_destroy(Painter *painter) {
    pthread_mutex_lock(&painter->lock);
    painter->stopping = true;
    pthread_cond_signal(&painter->changed);
    pthread_mutex_unlock(&painter->lock);
    pthread_join(painter->thread, NULL);
    mem_release(painter);
}

const char *painter_backend(const Painter *painter) {
    return painter->backend;
}

void painter_start(Painter *painter, Shot *shot) {
    pthread_mutex_lock(&painter->lock);
    painter->shot = shot;
    pthread_mutex_unlock(&painter->lock);
    pthread_cond_signal(&painter->changed);
}

bool painter_busy(Painter *painter) {
    pthread_mutex_lock(&painter->lock);
    bool busy = painter->shot;
    pthread_mutex_unlock(&painter->lock);
    return busy;
}
