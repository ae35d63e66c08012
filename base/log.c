#include "base/log.h"

#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void write_line(const char *format, va_list arguments) {
    char line[1024];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "spritecast: %s\n", line);
}

void log_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void log_limited(const char *format, ...) {
    enum { BURST = 20 };
    static double allowance = BURST, last;
    static unsigned long skipped;
    double now = seconds_now();
    allowance = fmin(BURST, allowance + now - last);
    last = now;
    // A full pipe that nobody reads would stop the server.
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (allowance < 1 || poll(&output, 1, 0) != 1) {
        skipped++;
        return;
    }
    allowance--;
    if (skipped)
        log_line("(%lu lines were left out)", skipped);
    skipped = 0;
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
