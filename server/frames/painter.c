#include "server/frames/painter.h"

#include "base/platform/thread.h"

struct Painter {
    Thread thread;
    PainterOptions options;

    Lock lock; // for the rest
    Condition changed;
    const char *backend;
    Error error;
    Shot *shot;
    bool stopping;
};

static void draw(Renderer *renderer, Shot *shot) {
    shot->drawn = renderer_draw(renderer, &shot->drawing, &shot->stats) &&
                  renderer_read(renderer, &shot->image, &shot->stats);
    if (shot->drawn && shot->overlay)
        overlay_draw(shot->overlay, &shot->image, &shot->stats);
}

// A GL context stays on the thread that made it, so the renderer lives here.
static void paint(void *argument) {
    Painter *painter = argument;
    const PainterOptions *options = &painter->options;
    Error error = {0};
    Renderer *renderer = renderer_create(options->backend, options->threads, &error);
    lock_acquire(&painter->lock);
    if (renderer)
        painter->backend = renderer_backend(renderer);
    else
        painter->error = error;
    condition_wake_all(&painter->changed);
    while (renderer && !painter->stopping) {
        Shot *shot = painter->shot;
        if (!shot) {
            condition_wait(&painter->changed, &painter->lock);
            continue;
        }
        lock_release(&painter->lock);
        draw(renderer, shot);
        lock_acquire(&painter->lock);
        painter->shot = NULL;
        options->wake(options->context);
    }
    lock_release(&painter->lock);
    if (renderer)
        renderer_destroy(renderer);
}

static void painter_finish(void *block) {
    Painter *painter = block;
    condition_finish(&painter->changed);
    lock_finish(&painter->lock);
}

Painter *painter_create(const PainterOptions *options, Error *error) {
    Painter *painter = mem_object(sizeof *painter, painter_finish);
    if (painter) {
        painter->options = *options;
        lock_init(&painter->lock);
        condition_init(&painter->changed);
    }
    if (!painter || !thread_start(&painter->thread, paint, painter)) {
        mem_release(painter);
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the render thread");
        return NULL;
    }
    lock_acquire(&painter->lock);
    while (!painter->backend && !painter->error.code)
        condition_wait(&painter->changed, &painter->lock);
    lock_release(&painter->lock);
    if (painter->backend)
        return painter;
    error_set(error, painter->error.code, "cannot draw with gl: %s; try --backend cpu",
              painter->error.message);
    painter_destroy(painter);
    return NULL;
}

void painter_destroy(Painter *painter) {
    lock_acquire(&painter->lock);
    painter->stopping = true;
    condition_wake_one(&painter->changed);
    lock_release(&painter->lock);
    thread_join(&painter->thread);
    mem_release(painter);
}

const char *painter_backend(const Painter *painter) {
    return painter->backend;
}

void painter_start(Painter *painter, Shot *shot) {
    lock_acquire(&painter->lock);
    painter->shot = shot;
    lock_release(&painter->lock);
    condition_wake_one(&painter->changed);
}

bool painter_busy(Painter *painter) {
    lock_acquire(&painter->lock);
    bool busy = painter->shot;
    lock_release(&painter->lock);
    return busy;
}
