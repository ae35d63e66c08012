#ifndef SCAST_ERROR_H
#define SCAST_ERROR_H

#include "spritecast.h"

enum { SCAST_ERROR_SIZE = 1024 };

/* Sets this thread's scast_error() and returns status. The old text may be an argument. */
__attribute__((format(printf, 2, 3))) scast_status scast_fail(scast_status status,
                                                              const char *format, ...);

#endif
