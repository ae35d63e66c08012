#include "base/pool.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t wake, done;
    unsigned long round;
    int busy, helpers;
    bool open, stopping; // a helper that wakes after the round has closed stays out of it
    PoolTask task;
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_t threads[];
};

static void take_tasks(Pool *pool) {
    for (size_t index; (index = pool->next++) < pool->count;)
        pool->task(pool->context, index);
}

static void *help(void *argument) {
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (unsigned long seen = 0; !pool->stopping;) {
        if (!pool->open || pool->round == seen) {
            pthread_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        seen = pool->round;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        take_tasks(pool);
        pthread_mutex_lock(&pool->lock);
        if (!--pool->busy)
            pthread_cond_signal(&pool->done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(int threads) {
    Pool *pool = mem_zalloc(sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pthread_cond_init(&pool->done, NULL);
    while (pool->helpers + 1 < threads &&
           !pthread_create(&pool->threads[pool->helpers], NULL, help, pool))
        pool->helpers++;
    return pool;
}

void pool_destroy(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->helpers; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_cond_destroy(&pool->done);
    pthread_mutex_destroy(&pool->lock);
    mem_release(pool);
}

int pool_size(const Pool *pool) {
    return pool->helpers + 1;
}

void pool_run(Pool *pool, size_t count, PoolTask task, void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->next = 0;
    pool->round++;
    pool->open = count > 1;
    if (pool->open)
        pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    take_tasks(pool);
    pthread_mutex_lock(&pool->lock);
    pool->open = false;
    while (pool->busy)
        pthread_cond_wait(&pool->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
