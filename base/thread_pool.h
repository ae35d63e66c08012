// A thread pool for parallel loops: its threads share out numbered tasks.
#pragma once

#include <stddef.h>

typedef struct ThreadPool ThreadPool;
typedef void (*ThreadPoolTask)(void *context, size_t index);

// The caller counts as one of the threads. It has fewer if the system refuses some, and is NULL
// when memory runs out.
ThreadPool *thread_pool_create(int threads);
void thread_pool_destroy(ThreadPool *pool);
int thread_pool_size(const ThreadPool *pool);
// In a task, the number of the thread that runs it: 0 for the caller, up to thread_pool_size() - 1.
int thread_pool_index(void);
// Starts the tasks in order, and returns when all are done. With no pool, the caller does them all.
void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolTask task, void *context);
