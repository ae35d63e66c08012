#include "server/net/worker_pool.h"

static Job *take_first(ListNode *list) {
    if (list_empty(list))
        return NULL;
    Job *job = CONTAINER(list->next, Job, link);
    list_remove(&job->link);
    return job;
}

static void work(void *context) {
    WorkerPool *workers = context;
    lock_acquire(&workers->lock);
    while (!workers->stopping) {
        Job *job = take_first(&workers->waiting);
        if (!job) {
            condition_wait(&workers->more, &workers->lock);
            continue;
        }
        lock_release(&workers->lock);
        job->run(job);
        lock_acquire(&workers->lock);
        list_append(&workers->finished, &job->link);
        workers->wake(workers->context);
    }
    lock_release(&workers->lock);
}

void workers_init(WorkerPool *workers, void (*wake)(void *context), void *context) {
    *workers = (WorkerPool){.wake = wake, .context = context};
    lock_init(&workers->lock);
    condition_init(&workers->more);
    list_init(&workers->waiting);
    list_init(&workers->finished);
}

void workers_finish(WorkerPool *workers) {
    lock_acquire(&workers->lock);
    workers->stopping = true;
    condition_wake_all(&workers->more);
    lock_release(&workers->lock);
    for (size_t i = 0; i < workers->thread_count; i++)
        thread_join(&workers->threads[i]);
    condition_finish(&workers->more);
    lock_finish(&workers->lock);
}

bool workers_add(WorkerPool *workers, Job *job) {
    size_t count = workers->thread_count;
    if (workers->jobs >= count && count < MOST_WORKERS)
        workers->thread_count += thread_start(&workers->threads[count], work, workers);
    if (!workers->thread_count)
        return false;
    workers->jobs++;
    lock_acquire(&workers->lock);
    list_append(&workers->waiting, &job->link);
    lock_release(&workers->lock);
    condition_wake_one(&workers->more);
    return true;
}

void workers_collect(WorkerPool *workers) {
    while (workers->jobs) {
        lock_acquire(&workers->lock);
        Job *job = take_first(&workers->finished);
        lock_release(&workers->lock);
        if (!job)
            return;
        workers->jobs--;
        job->done(job);
    }
}
