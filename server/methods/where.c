// Moves `style.where` between the wire and a Where.
#include "protocol/msgpack_value.h"
#include "server/methods/handlers.h"
#include "server/methods/style.h"
#include "server/methods/value_list.h"
#include "server/scene/where_builder.h"

#include <stdio.h>

static const int KEY_OF[] = {[COMPARE_MIN] = TEST_MIN,
                             [COMPARE_MAX] = TEST_MAX,
                             [COMPARE_IN] = TEST_IN,
                             [COMPARE_NOT] = TEST_NOT};

static const char *name_of(Comparison comparison) {
    return STYLE_KEYS[STYLE_WHERE].keys[KEY_OF[comparison]].name;
}

static void add_clause(WhereBuilder *builder, Text name, Comparison comparison,
                       const Values *values) {
    where_add_clause(builder, name, comparison);
    for (size_t i = 0; i < values->count; i++) {
        if (values->texts)
            where_add_text(builder, values_text(values, i));
        else
            where_add_number(builder, values_number(values, i));
    }
}

static bool read_terms(Values *values, const Arg *arg, Text name, Comparison comparison,
                       Error *error) {
    char path[112];
    snprintf(path, sizeof path, "style.where.%s.%s", text_show(name).text, name_of(comparison));
    if (comparison == COMPARE_IN || comparison == COMPARE_NOT)
        return values_decode(values, arg->value, path, error);
    ExactNumber bound;
    *values = (Values){.items = arg->value, .count = 1};
    return (value_exact(arg->value, &bound, &values->integers) && !isnan(bound.high)) ||
           value_mismatch(arg->value, path, "a number", error);
}

typedef struct Tests {
    const Arg *where;
    Error *error;
} Tests;

static bool add_tests(WhereBuilder *builder, void *tests) {
    const Arg *where = ((Tests *)tests)->where;
    Error *error = ((Tests *)tests)->error;
    for (const NamedArg *test = where->entries; test < where->entries + where->count; test++) {
        size_t before = builder->clauses;
        for (Comparison comparison = 0; comparison < COUNT_OF(KEY_OF); comparison++) {
            const Arg *arg = &test->arg.keys[KEY_OF[comparison]];
            Values values;
            if (!arg_given(arg))
                continue;
            if (!read_terms(&values, arg, test->name, comparison, error))
                return false;
            if (builder->terms + values.count > LIMIT_TERMS)
                return FAIL(error, ERROR_LIMIT_EXCEEDED,
                            "style.where: its lists pass the limit of %d values", LIMIT_TERMS);
            add_clause(builder, test->name, comparison, &values);
        }
        if (arg_given(&test->arg) && builder->clauses == before) // its name must still be known
            add_clause(builder, test->name, COMPARE_NOT, &(Values){0});
    }
    return true;
}

const Where *where_decode(const Arg *arg, Error *error) {
    const Where *where = where_build(add_tests, &(Tests){arg, error});
    if (!where && !error->code)
        error_set_no_memory(error);
    return where;
}

bool prepare_where(Arg *arg, const Source *source, Error *error) {
    const Where *where = where_decode(arg, error);
    return where && prepare_block(arg, where, source, error);
}

// Where the clauses of one name end.
static size_t test_end(const Where *where, size_t first) {
    size_t end = first + 1;
    while (end < where->count &&
           text_equal(where_clause_name(where, end), where_clause_name(where, first)))
        end++;
    return end;
}

static void write_clause(MsgpackWriter *writer, const Where *where, const Clause *clause) {
    write_key(writer, name_of(clause->comparison));
    if (clause->comparison == COMPARE_IN || clause->comparison == COMPARE_NOT)
        write_array(writer, clause->count);
    for (size_t i = 0; i < clause->count; i++) {
        const Term *term = &where_terms(where)[clause->first + i];
        if (term->is_text)
            write_text(writer, where_text(where, term->start, term->size));
        else
            write_exact(writer, term->number, true);
    }
}

void write_where(MsgpackWriter *writer, const Where *where) {
    size_t names = 0;
    for (size_t first = 0; first < where->count; first = test_end(where, first))
        names++;
    write_map(writer, names);
    for (size_t i = 0; i < where->count;) {
        size_t end = test_end(where, i);
        write_text(writer, where_clause_name(where, i));
        write_map(writer, end - i);
        while (i < end)
            write_clause(writer, where, &where->clauses[i++]);
    }
}
