// Work that is done off the event loop's thread.
#pragma once

// `run` is called on a worker, and then `done` on the loop.
typedef struct Job {
    void (*run)(struct Job *job), (*done)(struct Job *job);
} Job;
