// Lines on standard error.
#pragma once

#include "base/platform/clock.h"

// From any thread. A client's text goes through text_show() first.
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
// For lines that a client can cause: after a burst, one a second, with a count of those left out.
// Only from the network thread.
void log_limited(const char *format, ...) __attribute__((format(printf, 1, 2)));
