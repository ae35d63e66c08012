#include "error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[SCAST_ERROR_SIZE];

const char *scast_error(void) {
    return last_error;
}

scast_status scast_fail(scast_status status, const char *format, ...) {
    char text[SCAST_ERROR_SIZE];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof text, format, values);
    va_end(values);

    /* The text quotes ids and the server's words, and is likely to reach a terminal. */
    size_t length = 0;
    for (; text[length]; length++) {
        unsigned char byte = (unsigned char)text[length];
        last_error[length] = (char)(byte < ' ' || byte == 0x7f ? '?' : byte);
    }
    last_error[length] = '\0';
    return status;
}

scast_status scast_and_more(scast_status status, unsigned long long more) {
    return more ? scast_fail(status, "%s (and %llu more)", scast_error(), more) : status;
}
