// Moves `style.where` between the wire and a Where.
#include "protocol/msgpack_value.h"
#include "server/methods/handlers.h"
#include "server/methods/style.h"
#include "server/methods/value_list.h"

#include <stdio.h>

static const int KEY_OF[] = {[COMPARE_MIN] = TEST_MIN,
                             [COMPARE_MAX] = TEST_MAX,
                             [COMPARE_IN] = TEST_IN,
                             [COMPARE_NOT] = TEST_NOT};

static const char *name_of(Comparison comparison) {
    return STYLE_KEYS[STYLE_WHERE].keys[KEY_OF[comparison]].name;
}

// The first pass, with no `where`, only counts.
typedef struct WhereBuilder {
    Where *where;
    size_t clauses, terms, bytes;
} WhereBuilder;

static uint32_t add_text(WhereBuilder *builder, Text text) {
    size_t start = builder->bytes;
    if (builder->where && text.size)
        memcpy((char *)builder->where + start, text.data, text.size);
    builder->bytes += text.size;
    return (uint32_t)start;
}

static void add_clause(WhereBuilder *builder, Text name, Comparison comparison,
                       const Values *values) {
    Clause clause = {comparison, add_text(builder, name), (uint32_t)name.size,
                     (uint32_t)builder->terms, (uint32_t)values->count};
    for (size_t i = 0; i < values->count; i++) {
        Text text = values->texts ? values_text(values, i) : (Text){0};
        Term term = {.start = add_text(builder, text), (uint32_t)text.size, values->texts};
        if (!values->texts)
            term.number = values_number(values, i);
        if (builder->where)
            ((Term *)where_terms(builder->where))[builder->terms] = term;
        builder->terms++;
    }
    if (builder->where)
        builder->where->clauses[builder->clauses] = clause;
    builder->clauses++;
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

static bool add_tests(WhereBuilder *builder, const Arg *where, Error *error) {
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

bool prepare_where(Arg *arg, const Source *source, Error *error) {
    WhereBuilder counted = {0};
    if (!add_tests(&counted, arg, error))
        return false;
    size_t texts_start = where_terms_start(counted.clauses) + counted.terms * sizeof(Term);
    size_t size = texts_start + counted.bytes;
    Where *where = size < UINT32_MAX ? mem_zalloc(size) : NULL;
    if (!prepare_block(arg, where, source, error))
        return false;
    *where = (Where){counted.clauses};
    return add_tests(&(WhereBuilder){.where = where, .bytes = texts_start}, arg, error);
}

static Text clause_name(const Where *where, size_t index) {
    return where_text(where, where->clauses[index].name_start, where->clauses[index].name_size);
}

// Where the clauses of one name end.
static size_t test_end(const Where *where, size_t first) {
    size_t end = first + 1;
    while (end < where->count && text_equal(clause_name(where, end), clause_name(where, first)))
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
        write_text(writer, clause_name(where, i));
        write_map(writer, end - i);
        while (i < end)
            write_clause(writer, where, &where->clauses[i++]);
    }
}
