// Single MessagePack values, read by the protocol's lenient rules.
#pragma once

#include "base/error.h"
#include "base/exact_number.h"
#include "base/text.h"

#include <msgpack.h>

// Any encoding of a number.
bool value_number(const msgpack_object *value, double *number);
// The same without rounding, and a boolean as 0 or 1. Clears `integer` if it came as a float.
bool value_exact(const msgpack_object *value, ExactNumber *number, bool *integer);
bool value_bool(const msgpack_object *value, bool *on);
// A `str` or a `bin`.
bool value_text(const msgpack_object *value, Text *text);
// What a map has under this key. NULL if it has none, or is no map.
const msgpack_object *value_member(const msgpack_object *value, const char *name);
// "#rrggbb" or "#rrggbbaa".
bool value_hex_color(const msgpack_object *value, double rgba[4]);

// Sets "<path>: expected <wanted>, got <what came>" and returns false.
bool value_mismatch(const msgpack_object *value, const char *path, const char *wanted,
                    Error *error);
