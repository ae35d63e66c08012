// Makes a Where, and new ones from old. Those that return one give NULL when memory runs out.
#pragma once

#include "renderer/model/where_clause.h"

typedef struct WhereBuilder {
    Where *where; // NULL in the first pass, which only counts
    size_t clauses, terms, bytes;
} WhereBuilder;

// Calls `add` twice. Also NULL if that returns false.
const Where *where_build(bool (*add)(WhereBuilder *builder, void *context), void *context);
void where_add_clause(WhereBuilder *builder, Text name, Comparison comparison);
// To the last clause.
void where_add_number(WhereBuilder *builder, ExactNumber number);
void where_add_text(WhereBuilder *builder, Text text);

// In these, a Where may be NULL for no tests.
// A row passes if it passes both.
const Where *where_join(const Where *first, const Where *second);
// Whether a `not` test of this column lists the text.
bool where_excludes(const Where *where, Text column, Text text);
// The same tests, but for that answer.
const Where *where_toggled(const Where *where, Text column, Text text);

static inline Text where_clause_name(const Where *where, size_t clause) {
    return where_text(where, where->clauses[clause].name_start, where->clauses[clause].name_size);
}
