// Threads and locks. The structs are only room for the system's own, and must not move once in use.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Thread {
    uint64_t room[1];
} Thread;

typedef struct Lock {
    uint64_t room[8];
} Lock;

typedef struct Condition {
    uint64_t room[8];
} Condition;

// False if the system refuses.
bool thread_start(Thread *thread, void (*run)(void *context), void *context);
void thread_join(Thread *thread);
// Asks that the calling thread, which does little, run as soon as it wakes on a busy machine.
void thread_favour_latency(void);

void lock_init(Lock *lock);
void lock_finish(Lock *lock);
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);
// The one lock that needs no setting up. Nothing may wait or allocate while it is held.
Lock *lock_global(void);

void condition_init(Condition *condition);
void condition_finish(Condition *condition);
// Both may return for no reason. The second is false if the time ran out.
void condition_wait(Condition *condition, Lock *lock);
bool condition_wait_for(Condition *condition, Lock *lock, double seconds);
void condition_wake_one(Condition *condition);
void condition_wake_all(Condition *condition);
