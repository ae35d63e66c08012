// thread.h for a program with one thread: no other starts, so nothing needs a lock.
#include "base/platform/thread.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// clang-format off
bool thread_start(Thread *thread, void (*run)(void *context), void *context) { return false; }
void thread_join(Thread *thread) { abort(); }
void lock_init(Lock *lock) {}
void lock_finish(Lock *lock) {}
void lock_acquire(Lock *lock) {}
void lock_release(Lock *lock) {}
Lock *lock_global(void) { return NULL; }
void condition_init(Condition *condition) {}
void condition_finish(Condition *condition) {}
void condition_wait(Condition *condition, Lock *lock) { abort(); } // nothing could wake it
bool condition_wait_for(Condition *condition, Lock *lock, double seconds) { abort(); }
void condition_wake_one(Condition *condition) {}
void condition_wake_all(Condition *condition) {}
