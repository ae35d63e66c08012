#include "server/scene/derived_data.h"

#include "renderer/font/text_layout.h"
#include "renderer/model/number_set.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

// An object with no rows takes any columns, so it may name some that are yet to come.
static bool find_data(const Sprites *sprites, const char *key, Text name, Column *column,
                      Error *error) {
    *column = sprites_find_data(sprites, name);
    if (*column || !sprites->count)
        return true;
    char known[120] = "";
    size_t used = 0;
    for (int i = 0; i < sprites->data_count; i++) {
        SafeText shown = text_show(*sprites->data[i].name);
        bool fits = used + strlen(shown.text) + sizeof ", , ..." <= sizeof known;
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 fits ? shown.text : "...");
        if (!fits)
            break;
    }
    return INVALID(error, "%s: the object has no data \"%s\"; it has %s", key, text_show(name).text,
                   used ? known : "none");
}

static bool derive_colors(Sprites *sprites, Error *error) {
    const Style *style = &sprites->style;
    Derived *derived = &sprites->derived;
    Column column = 0;
    if (style->color_by && !find_data(sprites, "style.color_by", *style->color_by, &column, error))
        return false;
    const StringTable *texts = column ? sprites_data_column(sprites, column)->texts : NULL;
    derived->colored_by = column;
    mem_release(derived->palette);
    derived->palette = texts ? palette_create(style->colors, texts) : NULL;
    return !texts || derived->palette || NO_MEMORY(error);
}

// A bound meets floats as the float nearest to it, so that 0.1 finds the rows that were sent as
// 0.1. Integers are never rounded, so for them it moves `inwards`.
static float single_bound(ExactNumber bound, bool integers, float inwards) {
    float single = fabs(bound.high) > FLT_MAX ? (float)(bound.high * INFINITY) : (float)bound.high;
    ExactNumber near = {single, 0};
    bool outside = inwards > 0 ? !exact_at_most(bound, near) : !exact_at_most(near, bound);
    return outside && (integers || isinf(single)) ? nextafterf(single, inwards) : single;
}

static Interval interval_of(ExactNumber min, ExactNumber max, const DataColumn *data_column) {
    return (Interval){min, max, single_bound(min, data_column->integers, INFINITY),
                      single_bound(max, data_column->integers, -INFINITY)};
}

static int compare_intervals(const void *a, const void *b) {
    ExactNumber first = ((const Interval *)a)->min, second = ((const Interval *)b)->min;
    return exact_at_most(second, first) - exact_at_most(first, second);
}

// Leaves NaN for a text that no row has.
static bool term_number(const Where *where, const Term *term, const DataColumn *data_column,
                        ExactNumber *number, Error *error) {
    if (term->is_text != (data_column->texts != NULL))
        return INVALID(error, "style.where.%s: the column holds %s, but the test has a %s",
                       text_show(*data_column->name).text, data_column->texts ? "texts" : "numbers",
                       term->is_text ? "text" : "number");
    *number = term->number;
    if (term->is_text) {
        int64_t code = texts_find(data_column->texts, where_text(where, term->start, term->size));
        *number = (ExactNumber){code == NO_TEXT ? NAN : (double)code, 0};
    }
    return true;
}

// False when memory runs out.
static bool make_sets(RowTest *test) {
    NumberSet *singles = number_set_create(test->count), *doubles = number_set_create(test->count);
    test->singles = singles;
    test->doubles = doubles;
    for (size_t i = 0; singles && doubles && i < test->count; i++) {
        const Interval *term = &test->intervals[i];
        if (term->single_min == term->single_max)
            number_set_add(singles, term->single_min);
        if (term->min.low == 0)
            number_set_add(doubles, term->min.high);
    }
    return singles && doubles;
}

// Makes a test of one clause, with its intervals in `room`.
static bool make_test(const Where *where, const Clause *clause, const DataColumn *data_column,
                      Interval *room, RowTest *test, Error *error) {
    test->negated = clause->comparison == COMPARE_NOT;
    test->intervals = room;
    for (size_t i = 0; i < clause->count; i++) {
        ExactNumber number;
        if (!term_number(where, &where_terms(where)[clause->first + i], data_column, &number,
                         error))
            return false;
        ExactNumber min = clause->comparison == COMPARE_MAX ? (ExactNumber){-INFINITY, 0} : number;
        ExactNumber max = clause->comparison == COMPARE_MIN ? (ExactNumber){INFINITY, 0} : number;
        if (!isnan(number.high))
            room[test->count++] = interval_of(min, max, data_column);
    }
    qsort(room, test->count, sizeof *room, compare_intervals);
    return test->count <= FEW_INTERVALS || make_sets(test) || NO_MEMORY(error);
}

static bool fill_row_filter(RowFilter *row_filter, const Sprites *sprites, Error *error) {
    const Where *where = sprites->style.where;
    Interval *room = (Interval *)(row_filter->tests + where->count);
    for (const Clause *clause = where->clauses; clause < where->clauses + where->count; clause++) {
        Text name = where_text(where, clause->name_start, clause->name_size);
        Column column;
        if (!find_data(sprites, "style.where", name, &column, error))
            return false;
        const DataColumn *data_column = sprites_data_column(sprites, column);
        RowTest *test = &row_filter->tests[row_filter->count++];
        test->column = (int)column;
        if (!make_test(where, clause, data_column, room + clause->first, test, error))
            return false;
        bool closes = clause->comparison == COMPARE_MAX && clause > where->clauses &&
                      clause[-1].comparison == COMPARE_MIN && test[-1].column == test->column;
        if (closes) { // one pass over the rows serves both ends
            Interval *from = &room[clause[-1].first];
            *from = interval_of(from->min, test->intervals->max, data_column);
            *test = (RowTest){0};
            row_filter->count--;
        }
    }
    return true;
}

static void row_filter_finish(void *block) {
    const RowFilter *row_filter = block;
    for (size_t i = 0; i < row_filter->count; i++) {
        mem_release(row_filter->tests[i].singles);
        mem_release(row_filter->tests[i].doubles);
    }
}

static bool derive_row_filter(Sprites *sprites, Error *error) {
    const Where *where = sprites->style.where;
    mem_release(sprites->derived.row_filter);
    sprites->derived.row_filter = NULL;
    if (!where || !where->count || !sprites->count)
        return true;
    const Clause *last = &where->clauses[where->count - 1];
    RowFilter *row_filter = mem_object(sizeof *row_filter + where->count * sizeof(RowTest) +
                                           (last->first + last->count) * sizeof(Interval),
                                       row_filter_finish);
    if (!row_filter)
        return NO_MEMORY(error);
    row_filter->generation = generation_next();
    sprites->derived.row_filter = row_filter;
    return fill_row_filter(row_filter, sprites, error);
}

// A density draws no text, so a text must not size its rows.
static const StringTable *drawn_texts(const Sprites *sprites) {
    return sprites->style.blend == BLEND_DENSITY ? NULL : sprites_texts(sprites);
}

// `lettered` is what the present lettering is of. Texts that it already has are not set again.
static bool derive_text_layout(Sprites *sprites, const StringTable *lettered) {
    const StringTable *texts = drawn_texts(sprites);
    const TextLayout *old = sprites->derived.text_layout;
    size_t kept = texts && lettered && texts_start_with(texts, lettered) ? lettered->count : 0;
    if (texts && lettered && old && kept == texts->count && kept == lettered->count)
        return true;
    Text *added = texts ? mem_alloc((texts->count - kept) * sizeof *added) : NULL;
    for (size_t code = kept; added && code < texts->count; code++)
        added[code - kept] = texts_at(texts, code);
    sprites->derived.text_layout =
        added ? text_layout_extend(kept ? old : NULL, added, texts->count - kept) : NULL;
    mem_release(added);
    mem_release(old);
    return !texts || sprites->derived.text_layout;
}

static bool same_data(const Sprites *a, const Sprites *b) {
    bool same = a->data_count == b->data_count && !a->count == !b->count;
    for (int i = 0; same && i < a->data_count; i++)
        same = a->data[i].name == b->data[i].name && a->data[i].texts == b->data[i].texts &&
               a->data[i].integers == b->data[i].integers;
    return same;
}

bool sprites_derive(Sprites *sprites, const Sprites *before, Error *error) {
    const Style *style = &sprites->style;
    bool data = before && same_data(sprites, before);
    bool colors =
        data && style->color_by == before->style.color_by && style->colors == before->style.colors;
    bool where = data && style->where == before->style.where;
    const StringTable *lettered = before ? drawn_texts(before) : NULL;
    if ((style->key && !find_data(sprites, "style.key", *style->key, &(Column){0}, error)) ||
        (!colors && !derive_colors(sprites, error)) ||
        (!where && !derive_row_filter(sprites, error)))
        return false;
    return drawn_texts(sprites) == lettered || derive_text_layout(sprites, lettered) ||
           NO_MEMORY(error);
}
