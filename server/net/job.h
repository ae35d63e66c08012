// Work that is done off the event loop's thread.
#pragma once

#include "base/linked_list.h"

// `run` is called on a worker, and then `done` on the loop.
typedef struct Job {
    void (*run)(struct Job *job), (*done)(struct Job *job);
    ListNode link; // the pool's; zero it
} Job;
