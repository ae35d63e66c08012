#include "base/log.h"

#include "base/platform/file.h"

#include <math.h>
#include <stdarg.h>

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
    if (allowance < 1 || !file_has_room(stderr)) {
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
