#include "server/render_queue/queue.h"

#include "base/platform/clock.h"

#define SLOW_SECONDS 0.1 // a job waits no longer than this behind another
#define SPARE_SECONDS 2  // an idle spare thread is kept this long

enum { NO_THREAD = -1 };

bool render_queue_init(RenderQueue *queue, const RenderThreadOptions *options, Error *error) {
    *queue = (RenderQueue){.spare_options = *options};
    queue->spare_options.backend = BACKEND_CPU;
    list_init(&queue->waiting);
    list_init(&queue->running);
    queue->threads[0] = render_thread_create(options, &queue->backend, error);
    return queue->threads[0];
}

void render_queue_finish(RenderQueue *queue) {
    for (int i = MAX_RENDER_THREADS - 1; i >= 0; i--)
        if (queue->threads[i])
            render_thread_destroy(queue->threads[i]);
}

void render_queue_submit(RenderQueue *queue, RenderJob *job) {
    list_append(&queue->waiting, &job->link);
}

static void collect(RenderQueue *queue, RenderJob *job) {
    list_remove(&job->link);
    queue->last_used[job->thread] = seconds_now();
    if (job->drawn) {
        queue->frames++;
        queue->stats = job->stats;
        queue->active_areas = job->active_areas;
    } else if (job->overlapped && !job->exclusive && !job->cancelled) {
        render_job_clear(job);
        job->exclusive = true;
        render_queue_submit(queue, job);
        return;
    }
    job->done(job);
}

void render_queue_collect(RenderQueue *queue) {
    LIST_EACH(link, &queue->running) {
        RenderJob *job = CONTAINER(link, RenderJob, link);
        if (job->stage == JOB_FINISHED)
            collect(queue, job);
    }
}

// When the newest job that occupies a thread began, or -INFINITY if none does. A finished one is
// about to be collected, and counts as new so that its `done` comes before the next `prepare`.
static double latest_start(const RenderQueue *queue) {
    double latest = -INFINITY;
    LIST_EACH(link, &queue->running) {
        const RenderJob *job = CONTAINER(link, RenderJob, link);
        const JobStage stage = job->stage;
        if (stage == JOB_FINISHED)
            return seconds_now();
        if (stage == JOB_DRAWING)
            latest = fmax(latest, job->started_at);
    }
    return latest;
}

static bool is_occupied(const RenderQueue *queue, int thread) {
    LIST_EACH(link, &queue->running) {
        const RenderJob *job = CONTAINER(link, RenderJob, link);
        if (job->thread == thread && job->stage == JOB_DRAWING)
            return true;
    }
    return false;
}

// Creates a spare thread if all are occupied. NO_THREAD if there is none to be had.
static int free_thread(RenderQueue *queue) {
    int vacant = NO_THREAD;
    for (int i = 0; i < MAX_RENDER_THREADS; i++) {
        if (queue->threads[i] && !is_occupied(queue, i))
            return i;
        if (!queue->threads[i] && vacant == NO_THREAD)
            vacant = i;
    }
    if (vacant == NO_THREAD || mem_under_pressure() || seconds_now() < queue->no_spare_until)
        return NO_THREAD;
    queue->threads[vacant] =
        render_thread_create(&queue->spare_options, &(const char *){NULL}, &(Error){0});
    queue->no_spare_until = queue->threads[vacant] ? 0 : seconds_now() + SPARE_SECONDS;
    return queue->threads[vacant] ? vacant : NO_THREAD;
}

static void start(RenderQueue *queue, int thread, RenderJob *job) {
    list_remove(&job->link);
    if (!job->prepare(job)) {
        job->done(job);
        return;
    }
    job->drawing.cancelled = &job->cancelled;
    job->stage = JOB_DRAWING;
    job->thread = thread;
    job->started_at = seconds_now();
    job->overlapped = !list_empty(&queue->running);
    LIST_EACH(link, &queue->running) {
        CONTAINER(link, RenderJob, link)->overlapped = true;
    }
    list_append(&queue->running, &job->link);
    render_thread_start(queue->threads[thread], job);
}

static void destroy_idle_spares(RenderQueue *queue) {
    for (int i = 1; i < MAX_RENDER_THREADS; i++)
        if (queue->threads[i] && !is_occupied(queue, i) &&
            seconds_now() > queue->last_used[i] + SPARE_SECONDS) {
            render_thread_destroy(queue->threads[i]);
            queue->threads[i] = NULL;
        }
}

double render_queue_start(RenderQueue *queue) {
    double wait = INFINITY;
    LIST_EACH(link, &queue->waiting) {
        RenderJob *job = CONTAINER(link, RenderJob, link);
        double latest = latest_start(queue), until_spare = latest + SLOW_SECONDS - seconds_now();
        if (job->cancelled) {
            list_remove(link);
            job->done(job);
        } else if (until_spare > 0) {
            wait = fmin(wait, until_spare);
        } else if (!job->exclusive || !isfinite(latest)) {
            int thread = free_thread(queue);
            if (thread != NO_THREAD)
                start(queue, thread, job);
        }
    }
    destroy_idle_spares(queue);
    // A job's `done` may have submitted another.
    return !list_empty(&queue->waiting) && !isfinite(latest_start(queue)) ? 0 : wait;
}
