#include "server/scene/where_builder.h"

#include "base/allocator.h"

const Where *where_build(bool (*add)(WhereBuilder *builder, void *context), void *context) {
    WhereBuilder counted = {0};
    if (!add(&counted, context))
        return NULL;
    const size_t texts_start = where_terms_start(counted.clauses) + counted.terms * sizeof(Term);
    const size_t size = texts_start + counted.bytes;
    Where *where = size < UINT32_MAX ? mem_zalloc(size) : NULL;
    if (where) {
        *where = (Where){counted.clauses};
        add(&(WhereBuilder){.where = where, .bytes = texts_start}, context);
    }
    return where;
}

static uint32_t add_bytes(WhereBuilder *builder, Text text) {
    const size_t start = builder->bytes;
    if (builder->where && text.size)
        memcpy((char *)builder->where + start, text.data, text.size);
    builder->bytes += text.size;
    return (uint32_t)start;
}

void where_add_clause(WhereBuilder *builder, Text name, Comparison comparison) {
    const Clause clause = {comparison, add_bytes(builder, name), (uint32_t)name.size,
                           (uint32_t)builder->terms, 0};
    if (builder->where)
        builder->where->clauses[builder->clauses] = clause;
    builder->clauses++;
}

static void add_term(WhereBuilder *builder, Term term) {
    if (builder->where) {
        ((Term *)where_terms(builder->where))[builder->terms] = term;
        builder->where->clauses[builder->clauses - 1].count++;
    }
    builder->terms++;
}

void where_add_number(WhereBuilder *builder, ExactNumber number) {
    add_term(builder, (Term){.number = number});
}

void where_add_text(WhereBuilder *builder, Text text) {
    add_term(builder, (Term){.start = add_bytes(builder, text), (uint32_t)text.size, true});
}

static bool term_is(const Where *where, const Term *term, Text text) {
    return term->is_text && text_equal(where_text(where, term->start, term->size), text);
}

// All but any term that is `without`, which may be NULL.
static void copy_terms(WhereBuilder *builder, const Where *where, size_t clause,
                       const Text *without) {
    const Term *terms = where_terms(where) + where->clauses[clause].first;
    for (const Term *term = terms; term < terms + where->clauses[clause].count; term++) {
        if (!term->is_text)
            where_add_number(builder, term->number);
        else if (!without || !term_is(where, term, *without))
            where_add_text(builder, where_text(where, term->start, term->size));
    }
}

static void copy_clause(WhereBuilder *builder, const Where *where, size_t clause) {
    where_add_clause(builder, where_clause_name(where, clause), where->clauses[clause].comparison);
    copy_terms(builder, where, clause, NULL);
}

static bool add_both(WhereBuilder *builder, void *context) {
    const Where **both = context;
    for (int i = 0; i < 2; i++)
        for (size_t clause = 0; both[i] && clause < both[i]->count; clause++)
            copy_clause(builder, both[i], clause);
    return true;
}

const Where *where_join(const Where *first, const Where *second) {
    return where_build(add_both, (const Where *[]){first, second});
}

static bool is_exclusion(const Where *where, size_t clause, Text column) {
    return where->clauses[clause].comparison == COMPARE_NOT &&
           text_equal(where_clause_name(where, clause), column);
}

bool where_excludes(const Where *where, Text column, Text text) {
    for (size_t i = 0; where && i < where->count; i++)
        for (size_t j = 0; is_exclusion(where, i, column) && j < where->clauses[i].count; j++)
            if (term_is(where, &where_terms(where)[where->clauses[i].first + j], text))
                return true;
    return false;
}

typedef struct Toggle {
    const Where *where;
    Text column, text;
} Toggle;

// The column's clauses come last, so that they stay neighbours.
static bool add_toggled(WhereBuilder *builder, void *context) {
    const Toggle *toggle = context;
    const Where *where = toggle->where;
    const size_t count = where ? where->count : 0;
    for (int own = 0; own < 2; own++)
        for (size_t i = 0; i < count; i++)
            if (text_equal(where_clause_name(where, i), toggle->column) == own &&
                !is_exclusion(where, i, toggle->column))
                copy_clause(builder, where, i);
    where_add_clause(builder, toggle->column, COMPARE_NOT);
    for (size_t i = 0; i < count; i++)
        if (is_exclusion(where, i, toggle->column))
            copy_terms(builder, where, i, &toggle->text);
    if (!where_excludes(where, toggle->column, toggle->text))
        where_add_text(builder, toggle->text);
    return true;
}

const Where *where_toggled(const Where *where, Text column, Text text) {
    return where_build(add_toggled, &(Toggle){where, column, text});
}
