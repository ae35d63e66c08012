// The little of base/platform that a client needs, without libuv, and safe across fork().
#pragma once

#include "base/platform/thread.h"

#include <fenv.h>

// How many lie between the program's start and this process. A getpid() in every call would cost a
// tenth of a small one.
unsigned forks_so_far(void);
// As lock_global(), but it may be held for long. A forked child finds both free.
Lock *lock_for_exit(void);

// A job may trap any floating-point exception. So all arithmetic and comparison of such numbers
// comes after this, and before an fesetenv() of what it saved.
static inline void float_traps_suspend(fenv_t *saved) {
    (void)fegetenv(saved);
    (void)fesetenv(FE_DFL_ENV);
}
