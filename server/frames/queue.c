#include "server/frames/queue.h"

#include "base/platform/clock.h"

#define SLOW_SECONDS 0.1 // a shot waits no longer than this behind another
#define SPARE_SECONDS 2  // an idle spare painter is kept this long

bool frames_init(FrameQueue *queue, const PainterOptions *options, Error *error) {
    *queue = (FrameQueue){.options = *options};
    list_init(&queue->waiting);
    queue->easels[0].painter = painter_create(options, error);
    if (!queue->easels[0].painter)
        return false;
    // Spare painters must give the same pixels.
    queue->options.backend = strcmp(frames_backend(queue), "gl") ? BACKEND_CPU : BACKEND_GL;
    return true;
}

void frames_finish(FrameQueue *queue) {
    for (int i = MOST_PAINTERS - 1; i >= 0; i--)
        if (queue->easels[i].painter)
            painter_destroy(queue->easels[i].painter);
}

const char *frames_backend(const FrameQueue *queue) {
    return painter_backend(queue->easels[0].painter);
}

void frames_request(FrameQueue *queue, Shot *shot) {
    list_append(&queue->waiting, &shot->link);
}

static void collect(FrameQueue *queue, Easel *easel) {
    Shot *shot = easel->last;
    if (!shot || !shot->finished)
        return;
    easel->last = NULL;
    easel->since = easel->shot ? easel->since : seconds_now();
    if (shot->drawn) {
        queue->frames++;
        queue->stats = shot->stats;
        queue->active_areas = shot->active_areas;
    } else if (easel->crowded && !shot->alone && !shot->cancelled) {
        shot_clear(shot);
        shot->alone = true;
        frames_request(queue, shot);
        return;
    }
    shot->done(shot);
}

void frames_collect(FrameQueue *queue) {
    for (Easel *easel = queue->easels; easel < queue->easels + MOST_PAINTERS; easel++) {
        bool handed_on = easel->shot && !painter_busy(easel->painter); // the last is then finished
        collect(queue, easel);
        if (handed_on) {
            easel->last = easel->shot;
            easel->shot = NULL;
            collect(queue, easel);
        }
    }
}

// When the newest shot under way began, or -INFINITY if none is.
static double latest_start(const FrameQueue *queue) {
    double latest = -INFINITY;
    for (int i = 0; i < MOST_PAINTERS; i++)
        if (queue->easels[i].shot)
            latest = fmax(latest, queue->easels[i].since);
    return latest;
}

// NULL if there is none to be had.
static Easel *free_easel(FrameQueue *queue) {
    Easel *bare = NULL;
    for (int i = 0; i < MOST_PAINTERS; i++) {
        Easel *easel = &queue->easels[i];
        if (easel->painter && !easel->shot)
            return easel;
        bare = bare || easel->painter ? bare : easel;
    }
    if (!bare || mem_scarce() || seconds_now() < queue->no_spare_until)
        return NULL;
    bare->painter = painter_create(&queue->options, &(Error){0});
    queue->no_spare_until = bare->painter ? 0 : seconds_now() + SPARE_SECONDS;
    return bare->painter ? bare : NULL;
}

static void start(FrameQueue *queue, Easel *easel, Shot *shot) {
    list_remove(&shot->link);
    if (!shot->prepare(shot)) {
        shot->done(shot);
        return;
    }
    bool crowded = easel->last || isfinite(latest_start(queue));
    shot->drawing.cancelled = &shot->cancelled;
    easel->shot = shot;
    easel->since = seconds_now();
    easel->crowded = false;
    for (int i = 0; crowded && i < MOST_PAINTERS; i++)
        queue->easels[i].crowded = true;
    painter_start(easel->painter, shot);
}

static void dismiss_spares(FrameQueue *queue) {
    for (int i = 1; i < MOST_PAINTERS; i++) {
        Easel *easel = &queue->easels[i];
        if (easel->painter && !easel->shot && !easel->last &&
            seconds_now() > easel->since + SPARE_SECONDS) {
            painter_destroy(easel->painter);
            easel->painter = NULL;
        }
    }
}

double frames_start(FrameQueue *queue) {
    double wait = INFINITY;
    LIST_EACH(link, &queue->waiting) {
        Shot *shot = CONTAINER(link, Shot, link);
        double latest = latest_start(queue), patience = latest + SLOW_SECONDS - seconds_now();
        if (shot->cancelled) {
            list_remove(link);
            shot->done(shot);
        } else if (patience > 0) {
            wait = fmin(wait, patience);
        } else if (!shot->alone || !isfinite(latest)) {
            Easel *easel = free_easel(queue);
            if (easel)
                start(queue, easel, shot);
        }
    }
    dismiss_spares(queue);
    // A shot's `done` may have asked for another.
    return !list_empty(&queue->waiting) && !isfinite(latest_start(queue)) ? 0 : wait;
}
