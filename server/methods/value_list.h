// A list of numbers of any precision, or of texts, in either wire form.
#pragma once

#include "protocol/number_array.h"

typedef struct Values {
    const msgpack_object *items; // of a plain list, or NULL for a typed `array`
    Array array;
    size_t count;
    const struct Values *missing; // flags for the numbers that are to be NaN, or NULL
    bool texts, integers;         // all are texts; all are integers or booleans
} Values;

// A plain list may not mix numbers with texts, and its texts are valid and within the limit.
bool values_decode(Values *values, const msgpack_object *value, const char *path, Error *error);
ExactNumber values_number(const Values *values, size_t index);
Text values_text(const Values *values, size_t index);
