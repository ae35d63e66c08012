// One level of a field's sums, in main memory. A sparse one has a bit for each pixel that holds a
// number, and the rest count as 0. So it costs only what its sprites cover.
#pragma once

#include "base/color.h"
#include "base/dynamic_array.h"

#include <stdint.h>
#include <string.h>

enum { FIELD_BAND = 32 };   // rows that one task owns
enum { COLOR_MOMENTS = 3 }; // red, green and blue, from 0 to 255

// Its sizes include the border. A row has room for a whole vector at its end.
typedef struct Plane {
    double *weights;
    double *moments[COLOR_MOMENTS]; // weight times a value, or times each channel of a colour
    int moment_count;
    uint64_t *touched; // or NULL, if all pixels hold numbers
    int width, height;
    size_t pitch;   // even, so that bands share no word of `touched`
    int first_band; // bands are numbered through all the levels
} Plane;

// What a row's weight is multiplied by for one moment. A colour's `value` is its packed channels.
static inline double moment_factor(const Plane *plane, int moment, double value) {
    return plane->moment_count == COLOR_MOMENTS ? color_channel((uint32_t)value, moment) : value;
}

static inline int plane_bands(const Plane *plane) {
    return (plane->height + FIELD_BAND - 1) / FIELD_BAND;
}

static inline bool plane_holds(const Plane *plane, size_t at) {
    return !plane->touched || plane->touched[at / 64] >> at % 64 & 1;
}

// The bits of a word of `touched` that stand for the pixels from `first` up to `end`.
static inline uint64_t bits_between(size_t word, size_t first, size_t end) {
    const size_t start = word * 64;
    return (first > start ? UINT64_MAX << (first - start) : UINT64_MAX) &
           (end < start + 64 ? ~(UINT64_MAX << (end - start)) : UINT64_MAX);
}

static inline void clear_marked(double *numbers, uint64_t bits) {
    if (bits == UINT64_MAX)
        memset(numbers, 0, 64 * sizeof *numbers);
    else
        for (; bits; bits &= bits - 1)
            numbers[__builtin_ctzll(bits)] = 0;
}

// Writes the zeros that some pixels of a sparse plane stand for. With `mark` they hold them from
// now on.
static inline void plane_fill_gaps(const Plane *plane, size_t first, size_t end, bool mark) {
    for (size_t word = first / 64; word * 64 < end; word++) {
        const uint64_t gaps = bits_between(word, first, end) & ~plane->touched[word];
        if (mark)
            plane->touched[word] |= gaps;
        clear_marked(plane->weights + word * 64, gaps);
        for (int i = 0; i < plane->moment_count; i++)
            clear_marked(plane->moments[i] + word * 64, gaps);
    }
}

// The pixels that hold numbers, among some of a row.
typedef struct Touched {
    int first, end, count; // they all lie from `first` up to `end`, counted from the start
} Touched;

static inline Touched plane_touched(const Plane *plane, size_t start, int width) {
    if (!plane->touched)
        return (Touched){0, width, width};
    Touched found = {0};
    const size_t end = start + (size_t)width;
    for (size_t word = start / 64; word * 64 < end; word++) {
        const uint64_t bits = plane->touched[word] & bits_between(word, start, end);
        if (!bits)
            continue;
        if (!found.count)
            found.first = (int)(word * 64 + (size_t)__builtin_ctzll(bits) - start);
        found.end = (int)(word * 64 + 64 - (size_t)__builtin_clzll(bits) - start);
        found.count += __builtin_popcountll(bits);
    }
    return found;
}

// Lists up to `most` of them, from `*next` on, which it moves past those. There must be so many.
static inline void plane_list_touched(const Plane *plane, size_t *next, size_t *places, int most) {
    size_t word = *next / 64;
    uint64_t bits = plane->touched[word] & UINT64_MAX << *next % 64;
    for (int i = 0; i < most; i++, bits &= bits - 1) {
        while (!bits)
            bits = plane->touched[++word];
        places[i] = word * 64 + (size_t)__builtin_ctzll(bits);
    }
    *next = places[most - 1] + 1;
}
