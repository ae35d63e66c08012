#include "base/thread_pool.h"

#include "base/allocator.h"
#include "base/platform/thread.h"

#include <stdatomic.h>

struct ThreadPool {
    Lock lock;
    Condition wake, done;
    unsigned long round;
    int busy, helpers, numbered;
    bool open, stopping; // a helper that wakes after the round has closed stays out of it
    ThreadPoolTask task;
    void *context;
    size_t count;
    atomic_size_t next;
    Thread threads[];
};

static _Thread_local int thread_number;

int thread_pool_index(void) {
    return thread_number;
}

static void take_tasks(ThreadPool *pool) {
    for (size_t index; (index = pool->next++) < pool->count;)
        pool->task(pool->context, index);
}

static void worker_main(void *argument) {
    ThreadPool *pool = argument;
    lock_acquire(&pool->lock);
    thread_number = ++pool->numbered;
    for (unsigned long seen = 0; !pool->stopping;) {
        if (!pool->open || pool->round == seen) {
            condition_wait(&pool->wake, &pool->lock);
            continue;
        }
        seen = pool->round;
        pool->busy++;
        lock_release(&pool->lock);
        take_tasks(pool);
        lock_acquire(&pool->lock);
        if (!--pool->busy)
            condition_wake_one(&pool->done);
    }
    lock_release(&pool->lock);
}

ThreadPool *thread_pool_create(int threads) {
    ThreadPool *pool = mem_zalloc(sizeof *pool + (size_t)threads * sizeof(Thread));
    if (!pool)
        return NULL;
    lock_init(&pool->lock);
    condition_init(&pool->wake);
    condition_init(&pool->done);
    while (pool->helpers + 1 < threads &&
           thread_start(&pool->threads[pool->helpers], worker_main, pool))
        pool->helpers++;
    return pool;
}

void thread_pool_destroy(ThreadPool *pool) {
    lock_acquire(&pool->lock);
    pool->stopping = true;
    condition_wake_all(&pool->wake);
    lock_release(&pool->lock);
    for (int i = 0; i < pool->helpers; i++)
        thread_join(&pool->threads[i]);
    condition_finish(&pool->wake);
    condition_finish(&pool->done);
    lock_finish(&pool->lock);
    mem_release(pool);
}

int thread_pool_size(const ThreadPool *pool) {
    return pool->helpers + 1;
}

void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolTask task, void *context) {
    for (size_t i = 0; !pool && i < count; i++)
        task(context, i);
    if (!pool)
        return;
    lock_acquire(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->next = 0;
    pool->round++;
    pool->open = count > 1;
    if (pool->open)
        condition_wake_all(&pool->wake);
    lock_release(&pool->lock);
    take_tasks(pool);
    lock_acquire(&pool->lock);
    pool->open = false;
    while (pool->busy)
        condition_wait(&pool->done, &pool->lock);
    lock_release(&pool->lock);
}
