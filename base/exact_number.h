// A number that is any double or any 64-bit integer, without rounding.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// `high` is the nearest double, and `low` the small integer that is left.
typedef struct ExactNumber {
    double high, low;
} ExactNumber;

static inline ExactNumber exact_of_unsigned(uint64_t value) {
    double high = (double)value;
    uint64_t rounded = high < 0x1p64 ? (uint64_t)high : 0; // 2^64 wraps, as the difference does
    return (ExactNumber){high, (double)(int64_t)(value - rounded)};
}

static inline ExactNumber exact_of_signed(int64_t value) {
    ExactNumber size = exact_of_unsigned(value < 0 ? -(uint64_t)value : (uint64_t)value);
    return value < 0 ? (ExactNumber){-size.high, -size.low} : size;
}

// An integer's 64 bits, in two's complement if it is negative.
static inline uint64_t exact_bits(ExactNumber value) {
    uint64_t size = fabs(value.high) < 0x1p64 ? (uint64_t)fabs(value.high) : 0;
    return (value.high < 0 ? -size : size) + (uint64_t)(int64_t)value.low;
}

// False if either is NaN.
static inline bool exact_at_most(ExactNumber a, ExactNumber b) {
    return a.high < b.high || (a.high == b.high && a.low <= b.low);
}

// Whether it is an integer that 64 bits hold, with a sign or without.
static inline bool exact_is_integer(ExactNumber value) {
    return value.high == floor(value.high) && exact_at_most(exact_of_signed(INT64_MIN), value) &&
           exact_at_most(value, exact_of_unsigned(UINT64_MAX));
}
