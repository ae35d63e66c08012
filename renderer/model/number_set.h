// A hash set of doubles. It is a reference-counted block.
#pragma once

#include "base/allocator.h"

#include <stdint.h>
#include <string.h>

// A slot holds a number's bits inverted, so that an empty one stands for a NaN.
typedef struct NumberSet {
    int shift; // from a hash to a slot
    uint64_t slots[];
} NumberSet;

// With room for so many. NULL when memory runs out.
static inline NumberSet *number_set_create(size_t count) {
    int bits = 1;
    while ((size_t)1 << bits < (count < 4096 ? 16 : 4) * count)
        bits++;
    NumberSet *set = mem_zalloc(sizeof *set + (sizeof *set->slots << bits));
    if (set)
        set->shift = 64 - bits;
    return set;
}

static inline uint64_t number_key(double number) {
    uint64_t bits;
    number += 0.0; // which makes -0 into 0
    memcpy(&bits, &number, sizeof bits);
    return ~bits;
}

// The slot that holds the key, or the empty one where it belongs. Which of the two it is decides no
// branch.
static inline size_t number_slot(const NumberSet *set, uint64_t key) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    size_t at = (size_t)((key ^ key >> 32) * multiplier >> set->shift);
    for (;; at = (size_t)((at + 1) & UINT64_MAX >> set->shift)) {
        const uint64_t held = set->slots[at], differing = held ^ key;
        if (!(held < differing ? held : differing))
            return at;
    }
}

static inline void number_set_add(NumberSet *set, double number) {
    set->slots[number_slot(set, number_key(number))] = number_key(number);
}

static inline bool number_set_has(const NumberSet *set, double number) {
    return set->slots[number_slot(set, number_key(number))];
}
