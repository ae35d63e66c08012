#include "base/error.h"

#include "base/allocator.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

const char *const ERROR_NAMES[ERROR_CODE_COUNT] = {
    [ERROR_BAD_MESSAGE] = "bad_message",           [ERROR_UNKNOWN_METHOD] = "unknown_method",
    [ERROR_INVALID_ARGUMENT] = "invalid_argument", [ERROR_NOT_FOUND] = "not_found",
    [ERROR_LIMIT_EXCEEDED] = "limit_exceeded",     [ERROR_UNAUTHORIZED] = "unauthorized",
    [ERROR_UNSUPPORTED] = "unsupported",
};

void error_set(Error *error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    // Cutting a long message must not leave half a character.
    error->message[text_valid_size(text_of(error->message))] = '\0';
}

void error_set_no_memory(Error *error) {
    error_set(error, ERROR_LIMIT_EXCEEDED,
              "not enough memory for this call: %.1f of %.1f MiB are in use; send less, remove "
              "objects or raise --max-memory",
              (double)mem_used() / (1 << 20), (double)mem_limit() / (1 << 20));
}
