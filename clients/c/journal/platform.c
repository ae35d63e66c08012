#include "clients/c/journal/platform.h"

#include "base/platform/malloc_tuning.h"

#ifdef _WIN32
#include <windows.h>
typedef SRWLOCK Mutex;
#define UNLOCKED SRWLOCK_INIT
#define pthread_mutex_lock AcquireSRWLockExclusive
#define pthread_mutex_unlock ReleaseSRWLockExclusive
#else
#include <pthread.h>
typedef pthread_mutex_t Mutex;
#define UNLOCKED PTHREAD_MUTEX_INITIALIZER
#endif

static union {
    Mutex mutex;
    Lock lock;
} global = {UNLOCKED}, for_exit = {UNLOCKED};

_Static_assert(sizeof(Mutex) <= sizeof(Lock), "a Lock is room for the system's own");

void lock_init(Lock *lock) {
    *(Mutex *)lock = (Mutex)UNLOCKED;
}

void lock_finish(Lock *lock) {
    (void)lock;
}

void lock_acquire(Lock *lock) {
    pthread_mutex_lock((Mutex *)lock);
}

void lock_release(Lock *lock) {
    pthread_mutex_unlock((Mutex *)lock);
}

Lock *lock_global(void) {
    return &global.lock;
}

Lock *lock_for_exit(void) {
    return &for_exit.lock;
}

// The heap is the program's, and not for a library to tune.
void heap_keep_pages(size_t large) {
    (void)large;
}

void heap_trim(void) {}

#ifdef _WIN32
unsigned forks_so_far(void) {
    return 0;
}
#else
static unsigned forks;

static void before_fork(void) {
    lock_acquire(lock_global());
}

static void in_parent(void) {
    lock_release(lock_global());
}

static void in_child(void) {
    forks++;
    lock_init(lock_global());
    lock_init(lock_for_exit());
}

static void register_hooks(void) {
    (void)pthread_atfork(before_fork, in_parent, in_child);
}

unsigned forks_so_far(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_hooks);
    return forks;
}
#endif
