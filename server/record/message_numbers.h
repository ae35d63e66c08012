// Finds the numbers of a message that a recording stores apart, or rounds.
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct FoundNumbers {
    const uint8_t *data;
    size_t size;
    size_t number_size; // 4 or 8; narrower ones count as 4
    bool typed;         // or else it is one big-endian float of a plain array
    bool positions;     // they are floats that a precision applies to
    uint64_t column;    // a hash of its object and its keys
    bool continues;     // its call is a part, and not the first
} FoundNumbers;

typedef void (*NumbersVisitor)(void *context, const FoundNumbers *numbers);

// Visits each typed array, and each float of a plain array of positions, in order. The message must
// be one that has been accepted.
void message_visit_numbers(const uint8_t *message, NumbersVisitor visit, void *context);
