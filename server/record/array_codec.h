// Makes arrays of numbers compressible. Each word becomes its difference from a prediction, with
// the sign in the lowest bit, and the differences' bytes are gathered into planes.
#pragma once

#include "base/dynamic_array.h"
#include "server/record/file_format.h"

// The last two versions of one column.
typedef struct Slot {
    DYN_ARRAY(uint8_t) last, before;
} Slot;

// Zeroed, it is empty. A writer and a reader keep theirs alike.
typedef struct Predictor {
    Slot slots[SLOT_COUNT];
    size_t bytes; // in all the slots' `last`
} Predictor;

void predictor_clear(Predictor *predictor);
// Makes an array's slot long enough. False if they would pass `most` bytes, or memory runs out.
bool predictor_reserve(Predictor *predictor, const ArrayHeader *array, size_t most);

// The bytes of a number as it is stored, which is how many planes it has; and as it is in a
// message.
static inline size_t array_word_size(const ArrayHeader *array) {
    return array->type == WORDS_64 ? 8 : 4;
}

static inline size_t array_number_size(const ArrayHeader *array) {
    return array->type == WORDS_64 || array->type == MULTIPLES_F8 ? 8 : 4;
}

// These need the slot reserved. The first also chooses the array's `trend`.
void array_to_planes(Predictor *predictor, ArrayHeader *array, const void *words, uint8_t *planes);
void array_from_planes(Predictor *predictor, const ArrayHeader *array, const uint8_t *planes,
                       void *words);

// Floats of `size` bytes each, in place.
void round_floats(void *floats, size_t size, size_t count, double precision);
// False if one is not finite, or is too great a multiple.
bool to_multiples(const ArrayHeader *array, const void *floats, int32_t *multiples);
void from_multiples(const ArrayHeader *array, const int32_t *multiples, void *floats);
