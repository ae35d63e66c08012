// The words in which a table's row gives a key's rule. Each sets members of a Key. For methods.c.
#pragma once

#include "protocol/limits.h"
#include "protocol/schema.h"

#include <math.h>

// clang-format off
#define AS_KEY(id, text, ...) [id] = {.name = (text), __VA_ARGS__},
#define AS_NAME(id, text) [id] = (text),
#define KEYS(table) (const Key[]){table(AS_KEY){0}}

// A rule begins with one of these.
#define A(kind) .type = KEY_##kind
#define BETWEEN(from, to) A(NUMBER), RANGE(from, to)
#define INTEGER(from, to) A(NUMBER), WHOLE, RANGE(from, to)
#define NUMBERS(from, to) A(VECTOR), .least = (from), .most = (to)
#define ROWS(from, to) A(ROWS), .least = (from), .most = (to)
#define TEXT(bytes) A(TEXT), .most = (bytes)
#define IDS(count) A(IDS), .most = (count)
#define NAMES(kind, list) A(kind), .choices = (const char *const[]){list(AS_NAME) NULL}
#define CHOICE(list) NAMES(CHOICE, list), DEFAULT(0)
#define MAP(table) A(MAP), .keys = table##_KEYS
#define MAPS(table, count) A(MAPS), .keys = table##_KEYS, .most = (count)
#define NAMED(table) A(NAMED), .keys = table##_KEYS

// Any of these may follow.
#define RANGE(from, to) .low = (from), .high = (to)
#define AMONG(bits) .among = (bits)
#define WHOLE .whole = true
#define FINITE .finite = true
#define POSITIVE .positive = true
#define NOT_ZERO .not_zero = true
#define ABSENT_Z(z) .absent_z = (z)
#define CAPPED .capped = true
#define REQUIRED .required = true
#define DEFAULT(...) .fallback = {__VA_ARGS__}, \
                     .fallback_count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)
// clang-format on
