// Threads that share out numbered tasks.
#pragma once

#include <stddef.h>

typedef struct Pool Pool;
typedef void (*PoolTask)(void *context, size_t index);

// The caller counts as one of the threads. It has fewer if the system refuses some, and is NULL
// when memory runs out.
Pool *pool_create(int threads);
void pool_destroy(Pool *pool);
int pool_size(const Pool *pool);
// In a task, the number of the thread that runs it: 0 for the caller, up to pool_size() - 1.
int pool_thread(void);
// Starts the tasks in order, and returns when all are done.
void pool_run(Pool *pool, size_t count, PoolTask task, void *context);
