// `style.where`: as a client gave it, and as tests on an object's columns.
#pragma once

#include "base/exact_number.h"
#include "base/text.h"

typedef enum Comparison { COMPARE_MIN, COMPARE_MAX, COMPARE_IN, COMPARE_NOT } Comparison;

// A number or a text that a clause names.
typedef struct Term {
    ExactNumber number;
    uint32_t start, size; // of a text, in the Where
    bool is_text;
} Term;

// One key of one test. The clauses of one name are neighbours.
typedef struct Clause {
    Comparison comparison;
    uint32_t name_start, name_size; // in the Where
    uint32_t first, count;          // of its terms
} Clause;

// Reference-counted and immutable. The terms follow the clauses, and the texts those.
typedef struct Where {
    size_t count;
    Clause clauses[];
} Where;

static inline Text where_text(const Where *where, uint32_t start, uint32_t size) {
    return (Text){(const char *)where + start, size};
}

static inline size_t where_terms_start(size_t clause_count) {
    size_t end = sizeof(Where) + clause_count * sizeof(Clause);
    return (end + _Alignof(Term) - 1) / _Alignof(Term) * _Alignof(Term);
}

static inline const Term *where_terms(const Where *where) {
    return (const Term *)((const char *)where + where_terms_start(where->count));
}

// A row passes if its value lies in one of the intervals, or with `negated` in none. NaN is in
// none. Each interval is given twice, and a chunk of floats is compared with the floats.
typedef struct Interval {
    ExactNumber min, max;
    float single_min, single_max;
} Interval;

// Up to this many intervals are each tried on every row. More are single numbers, and are looked
// up.
enum { FEW_INTERVALS = 12 };

typedef struct RowTest {
    int column; // a data column
    bool negated;
    size_t count;
    const Interval *intervals;                 // in rising order
    const struct NumberSet *singles, *doubles; // with more than a few: those that chunks can hold
} RowTest;

// What a Where comes to for one object. Reference-counted and immutable.
typedef struct RowFilter {
    uint64_t generation;
    size_t count;
    RowTest tests[];
} RowFilter;
