// Why something was refused: one of the protocol's codes and a sentence for a person.
#pragma once

#include <stdbool.h>

typedef enum ErrorCode {
    ERROR_NONE,
    ERROR_BAD_MESSAGE,
    ERROR_UNKNOWN_METHOD,
    ERROR_INVALID_ARGUMENT,
    ERROR_NOT_FOUND,
    ERROR_LIMIT_EXCEEDED,
    ERROR_UNAUTHORIZED,
    ERROR_UNSUPPORTED,
    ERROR_CODE_COUNT,
} ErrorCode;

typedef struct Error {
    ErrorCode code;
    char message[252]; // valid UTF-8 with no control characters
} Error;

extern const char *const ERROR_NAMES[ERROR_CODE_COUNT];

// A client's text goes through text_show() first.
void error_set(Error *error, ErrorCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void error_set_no_memory(Error *error);

// For `return FAIL(...)`.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define INVALID(error, ...) FAIL(error, ERROR_INVALID_ARGUMENT, __VA_ARGS__)
#define NO_MEMORY(error) (error_set_no_memory(error), false)
