// The threads that run jobs. A job gets one at once, so the system shares the cores out among all
// clients' work, and a short job never waits behind long ones.
#pragma once

#include "base/platform/thread.h"
#include "server/net/job.h"

enum { MOST_WORKERS = 64 };

typedef struct WorkerPool {
    void (*wake)(void *context); // from a worker: a job has run
    void *context;
    size_t jobs; // begun, and not yet done
    size_t thread_count;
    Thread threads[MOST_WORKERS];

    Lock lock; // for the rest
    Condition more;
    ListNode waiting, finished;
    bool stopping;
} WorkerPool;

void workers_init(WorkerPool *workers, void (*wake)(void *context), void *context);
// Only when there are no jobs.
void workers_finish(WorkerPool *workers);
bool workers_add(WorkerPool *workers, Job *job);
// Calls `done` of the jobs that have run.
void workers_collect(WorkerPool *workers);
