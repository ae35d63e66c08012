#include "server/frames/painter.h"

#include "base/platform/thread.h"

#define GLANCE_SECONDS 0.001 // how often it looks for a new shot while it waits for the GPU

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

// A shot that has been drawn, and whose picture may still be on its way.
typedef struct Parcel {
    Shot *shot; // or NULL
    Delivery delivery;
    bool sent;
} Parcel;

static void release_picture(Parcel *parcel) {
    image_finish(&parcel->shot->image);
    mem_release(parcel->delivery.slide);
    parcel->delivery.slide = NULL;
}

static void send(Renderer *renderer, Parcel *parcel, Shot *shot) {
    *parcel = (Parcel){.shot = shot,
                       .delivery = {.destination = shot->destination,
                                    .image = &shot->image,
                                    .stats = &shot->stats}};
    parcel->sent = renderer_draw(renderer, &shot->drawing, &shot->stats) &&
                   renderer_send(renderer, &parcel->delivery);
}

static bool has_arrived(const Renderer *renderer, const Parcel *parcel, double seconds) {
    return !parcel->sent || renderer_arrived(renderer, &parcel->delivery, seconds);
}

// A frame that the GPU loses is drawn once more.
static void receive(Renderer *renderer, Parcel *parcel) {
    Shot *shot = parcel->shot;
    shot->drawn = parcel->sent && renderer_receive(renderer, &parcel->delivery);
    if (parcel->sent && !shot->drawn) {
        release_picture(parcel);
        send(renderer, parcel, shot);
        shot->drawn = parcel->sent && renderer_receive(renderer, &parcel->delivery);
    }
    if (!shot->drawn)
        release_picture(parcel);
    else if (shot->overlay)
        overlay_draw(shot->overlay, &shot->image, &shot->stats);
    shot->slide = parcel->delivery.slide;
    parcel->shot = NULL;
    shot->finished = true;
}

// The next shot, or NULL. It waits for one unless it has other work.
static Shot *next_shot(Painter *painter, bool idle) {
    lock_acquire(&painter->lock);
    while (idle && !painter->shot && !painter->stopping)
        condition_wait(&painter->changed, &painter->lock);
    Shot *shot = painter->stopping ? NULL : painter->shot;
    lock_release(&painter->lock);
    return shot;
}

static void become_free(Painter *painter) {
    lock_acquire(&painter->lock);
    painter->shot = NULL;
    lock_release(&painter->lock);
}

// A new shot goes to the GPU before the last one is waited for, so the GPU does not stand idle.
static void paint_shots(Painter *painter, Renderer *renderer) {
    Parcel parcels[2] = {0}, *last = &parcels[0], *next = &parcels[1];
    for (Shot *shot; (shot = next_shot(painter, !last->shot)) || last->shot;) {
        if (!shot && !has_arrived(renderer, last, GLANCE_SECONDS))
            continue;
        if (shot)
            send(renderer, next, shot);
        if (last->shot)
            receive(renderer, last);
        if (shot && has_arrived(renderer, next, 0))
            receive(renderer, next);
        if (shot)
            become_free(painter);
        Parcel *empty = last;
        last = next;
        next = empty;
        painter->options.wake(painter->options.context);
    }
}

// A GL context stays on the thread that made it, so the renderer lives here.
static void paint(void *argument) {
    Painter *painter = argument;
    const PainterOptions *options = &painter->options;
    Error error = {0};
    Renderer *renderer = renderer_create(options->backend, options->threads, &options->gl, &error);
    lock_acquire(&painter->lock);
    if (renderer)
        painter->backend = renderer_backend(renderer);
    else
        painter->error = error;
    condition_wake_all(&painter->changed);
    lock_release(&painter->lock);
    if (!renderer)
        return;
    paint_shots(painter, renderer);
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
    shot->finished = false;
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
