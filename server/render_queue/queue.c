#include "server/render_queue/queue.h"

#include "base/platform/clock.h"

#define SLOW_SECONDS 0.1 // a shot waits no longer than this behind another
#define SPARE_SECONDS 2  // an idle spare painter is kept this long

bool render_queue_init(RenderQueue *queue, const RenderThreadOptions *options, Error *error) {
    *queue = (RenderQueue){.options = *options};
    list_init(&queue->waiting);
    queue->slots[0].render_thread = render_thread_create(options, error);
    if (!queue->slots[0].render_thread)
        return false;
    // Spare painters must give the same pixels.
    queue->options.backend = strcmp(render_queue_backend(queue), "gl") ? BACKEND_CPU : BACKEND_GL;
    return true;
}

void render_queue_finish(RenderQueue *queue) {
    for (int i = MOST_PAINTERS - 1; i >= 0; i--)
        if (queue->slots[i].render_thread)
            render_thread_destroy(queue->slots[i].render_thread);
}

const char *render_queue_backend(const RenderQueue *queue) {
    return render_thread_backend(queue->slots[0].render_thread);
}

void render_queue_submit(RenderQueue *queue, RenderJob *job) {
    list_append(&queue->waiting, &job->link);
}

static void collect(RenderQueue *queue, RenderSlot *render_slot) {
    RenderJob *job = render_slot->last;
    if (!job || !job->finished)
        return;
    render_slot->last = NULL;
    render_slot->since = render_slot->job ? render_slot->since : seconds_now();
    if (job->drawn) {
        queue->frames++;
        queue->stats = job->stats;
        queue->active_areas = job->active_areas;
    } else if (render_slot->crowded && !job->alone && !job->cancelled) {
        job_clear(job);
        job->alone = true;
        render_queue_submit(queue, job);
        return;
    }
    job->done(job);
}

void render_queue_collect(RenderQueue *queue) {
    for (RenderSlot *render_slot = queue->slots; render_slot < queue->slots + MOST_PAINTERS;
         render_slot++) {
        bool handed_on =
            render_slot->job &&
            !render_thread_busy(render_slot->render_thread); // the last is then finished
        collect(queue, render_slot);
        if (handed_on) {
            render_slot->last = render_slot->job;
            render_slot->job = NULL;
            collect(queue, render_slot);
        }
    }
}

// When the newest shot under way began, or -INFINITY if none is.
static double latest_start(const RenderQueue *queue) {
    double latest = -INFINITY;
    for (int i = 0; i < MOST_PAINTERS; i++)
        if (queue->slots[i].job)
            latest = fmax(latest, queue->slots[i].since);
    return latest;
}

// NULL if there is none to be had.
static RenderSlot *free_render_slot(RenderQueue *queue) {
    RenderSlot *bare = NULL;
    for (int i = 0; i < MOST_PAINTERS; i++) {
        RenderSlot *render_slot = &queue->slots[i];
        if (render_slot->render_thread && !render_slot->job)
            return render_slot;
        bare = bare || render_slot->render_thread ? bare : render_slot;
    }
    if (!bare || mem_scarce() || seconds_now() < queue->no_spare_until)
        return NULL;
    bare->render_thread = render_thread_create(&queue->options, &(Error){0});
    queue->no_spare_until = bare->render_thread ? 0 : seconds_now() + SPARE_SECONDS;
    return bare->render_thread ? bare : NULL;
}

static void start(RenderQueue *queue, RenderSlot *render_slot, RenderJob *job) {
    list_remove(&job->link);
    if (!job->prepare(job)) {
        job->done(job);
        return;
    }
    bool crowded = render_slot->last || isfinite(latest_start(queue));
    job->drawing.cancelled = &job->cancelled;
    render_slot->job = job;
    render_slot->since = seconds_now();
    render_slot->crowded = false;
    for (int i = 0; crowded && i < MOST_PAINTERS; i++)
        queue->slots[i].crowded = true;
    render_thread_start(render_slot->render_thread, job);
}

static void dismiss_spares(RenderQueue *queue) {
    for (int i = 1; i < MOST_PAINTERS; i++) {
        RenderSlot *render_slot = &queue->slots[i];
        if (render_slot->render_thread && !render_slot->job && !render_slot->last &&
            seconds_now() > render_slot->since + SPARE_SECONDS) {
            render_thread_destroy(render_slot->render_thread);
            render_slot->render_thread = NULL;
        }
    }
}

double render_queue_start(RenderQueue *queue) {
    double wait = INFINITY;
    LIST_EACH(link, &queue->waiting) {
        RenderJob *job = CONTAINER(link, RenderJob, link);
        double latest = latest_start(queue), patience = latest + SLOW_SECONDS - seconds_now();
        if (job->cancelled) {
            list_remove(link);
            job->done(job);
        } else if (patience > 0) {
            wait = fmin(wait, patience);
        } else if (!job->alone || !isfinite(latest)) {
            RenderSlot *render_slot = free_render_slot(queue);
            if (render_slot)
                start(queue, render_slot, job);
        }
    }
    dismiss_spares(queue);
    // A shot's `done` may have asked for another.
    return !list_empty(&queue->waiting) && !isfinite(latest_start(queue)) ? 0 : wait;
}
