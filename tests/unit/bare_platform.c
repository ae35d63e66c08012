// The least of base/platform that the rasteriser links, for a machine with no libuv: one thread,
// which needs no locks.
#include "base/platform/clock.h"
#include "base/platform/thread.h"

#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// clang-format off
bool thread_start(Thread *thread, void (*run)(void *context), void *context) { return false; }
void thread_join(Thread *thread) {}
void lock_init(Lock *lock) {}
void lock_finish(Lock *lock) {}
void lock_acquire(Lock *lock) {}
void lock_release(Lock *lock) {}
Lock *lock_global(void) { return NULL; }
void condition_init(Condition *condition) {}
void condition_finish(Condition *condition) {}
void condition_wait(Condition *condition, Lock *lock) {}
void condition_wake_one(Condition *condition) {}
void condition_wake_all(Condition *condition) {}
double seconds_now(void) { return (double)clock() / CLOCKS_PER_SEC; }
