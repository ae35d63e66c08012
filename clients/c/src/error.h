/* Each thread's last error. */
#pragma once

#include "spritecast.h"

enum { SCAST_ERROR_SIZE = 1024 };

/* Sets this thread's scast_error() and returns status. The old text may be an argument. */
__attribute__((format(printf, 2, 3))) scast_status scast_fail(scast_status status,
                                                              const char *format, ...);

/* Adds to scast_error() how many failures followed it. */
scast_status scast_and_more(scast_status status, unsigned long long more);

static inline scast_status scast_no_memory(void) {
    (void)scast_fail(SCAST_SYSTEM, "out of memory");
    return SCAST_SYSTEM;
}
