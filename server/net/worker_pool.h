// The threads that run jobs. A job gets one at once, so the system shares the cores out among all
// clients' work, and a short job never waits behind long ones.
#pragma once

#include "base/linked_list.h"
#include "base/platform/thread.h"
#include "server/net/net.h"

enum { MOST_WORKERS = 64 };

typedef struct Workers {
    Net *net;
    size_t jobs; // begun, and not yet done
    size_t thread_count;
    Thread threads[MOST_WORKERS];

    Lock lock; // for the rest
    Condition more;
    ListNode waiting, finished;
    bool stopping;
} Workers;

void workers_init(Workers *workers, Net *net);
// Only when there are no jobs.
void workers_finish(Workers *workers);
bool workers_add(Workers *workers, Job *job);
// Calls `done` of the jobs that have run.
void workers_collect(Workers *workers);
