#include "base/platform/thread.h"

#include <stdlib.h>
#include <uv.h>

#ifdef __linux__
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

_Static_assert(sizeof(uv_thread_t) <= sizeof(Thread) && sizeof(uv_mutex_t) <= sizeof(Lock) &&
                   sizeof(uv_cond_t) <= sizeof(Condition),
               "thread.h needs more room on this system");

bool thread_start(Thread *thread, void (*run)(void *context), void *context) {
    return !uv_thread_create((uv_thread_t *)thread, run, context);
}

void thread_join(Thread *thread) {
    uv_thread_join((uv_thread_t *)thread);
}

#if defined __linux__
// From Linux 6.12, a short time slice lets it go ahead of others. A priority would need a
// privilege.
void thread_favour_latency(void) {
    struct { // struct sched_attr, which older C libraries lack
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_nanoseconds, deadline, period;
    } attributes = {.size = sizeof attributes,
                    .nice = getpriority(PRIO_PROCESS, 0),
                    .slice_nanoseconds = 100000};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
#elif defined _WIN32
void thread_favour_latency(void) {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
}
#else
void thread_favour_latency(void) {
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}
#endif

void lock_init(Lock *lock) {
    if (uv_mutex_init((uv_mutex_t *)lock)) // it takes nothing that could run out
        abort();
}

void lock_finish(Lock *lock) {
    uv_mutex_destroy((uv_mutex_t *)lock);
}

void lock_acquire(Lock *lock) {
    uv_mutex_lock((uv_mutex_t *)lock);
}

void lock_release(Lock *lock) {
    uv_mutex_unlock((uv_mutex_t *)lock);
}

static Lock global;

static void init_global(void) {
    lock_init(&global);
}

Lock *lock_global(void) {
#pragma GCC diagnostic ignored "-Wmissing-braces" // in libuv's initialiser for Windows
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, init_global);
    return &global;
}

void condition_init(Condition *condition) {
    if (uv_cond_init((uv_cond_t *)condition))
        abort();
}

void condition_finish(Condition *condition) {
    uv_cond_destroy((uv_cond_t *)condition);
}

void condition_wait(Condition *condition, Lock *lock) {
    uv_cond_wait((uv_cond_t *)condition, (uv_mutex_t *)lock);
}

bool condition_wait_for(Condition *condition, Lock *lock, double seconds) {
    uint64_t nanoseconds = seconds > 0 ? (uint64_t)(seconds * 1e9) : 0;
    return !uv_cond_timedwait((uv_cond_t *)condition, (uv_mutex_t *)lock, nanoseconds);
}

void condition_wake_one(Condition *condition) {
    uv_cond_signal((uv_cond_t *)condition);
}

void condition_wake_all(Condition *condition) {
    uv_cond_broadcast((uv_cond_t *)condition);
}
