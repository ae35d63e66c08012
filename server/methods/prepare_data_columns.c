// Turns the columns of `data`, and texts, into what objects hold.
#include "protocol/msgpack_value.h"
#include "renderer/model/chunk_stats.h"
#include "server/methods/handlers.h"
#include "server/methods/value_list.h"

#include <stdio.h>

// In the narrowest type that holds them exactly. NULL when memory runs out.
static Chunk *values_chunk(const Values *values, size_t first, size_t count, double *numbers) {
    bool in_bulk = !values->items && !values->missing;
    if (in_bulk && values->integers && values_number(values, first).high < 0x1p24) {
        Chunk *chunk = chunk_create(CHUNK_F4, 1, count);
        if (!chunk || array_read_small(&values->array, first, count, chunk->data))
            return chunk;
        mem_release(chunk);
    }
    if (in_bulk)
        array_read(&values->array, first, count, numbers);
    for (size_t i = 0; !in_bulk && i < count; i++)
        numbers[i] = values_number(values, first + i).high;
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fabs(numbers[i]) > most ? fabs(numbers[i]) : most;
    bool wide = false;
    for (size_t i = 0; most >= 0x1p53 && i < count; i++)
        wide |= values_number(values, first + i).low != 0;
    bool small = values->integers && most <= 0x1p24;
    Chunk *chunk = chunk_create(wide ? CHUNK_EXACT : small ? CHUNK_F4 : CHUNK_F8, 1, count);
    if (chunk && !wide)
        chunk_write(chunk, 0, count, numbers);
    for (size_t i = 0; chunk && wide && i < count; i++)
        ((ExactNumber *)chunk->data)[i] = values_number(values, first + i);
    return chunk;
}

static bool prepare_values(Prepared *column, const Values *values, const Source *source,
                           Error *error) {
    column->integers = values->integers;
    if (!values->items && values->array.kind == 'f')
        return prepare_numbers(column, &values->array, 1, source, error);
    double *numbers = mem_alloc(MIN(values->count, BLOCK_ROWS) * sizeof *numbers);
    Rows *rows = numbers ? arena_hold(source->arena, rows_create(values->count, 1)) : NULL;
    for (size_t i = 0; rows && i < blocks_for(rows->count); i++) {
        rows->chunks[i] = values_chunk(values, i * BLOCK_ROWS, block_rows(rows->count, i), numbers);
        if (rows->chunks[i])
            chunk_update_stats(rows->chunks[i]);
        else
            rows = NULL;
    }
    mem_release(numbers);
    column->rows = rows;
    return rows || NO_MEMORY(error);
}

// The distinct ones among `values`, in the order in which they come, and each value's code in
// `map`. NULL when memory runs out.
static StringTable *gather_texts(const Values *values, uint32_t *map) {
    StringTable *found = texts_create(0, 0);
    size_t byte_room = 0;
    for (size_t i = 0; found && i < values->count; i++) {
        const Text text = values_text(values, i);
        const bool full = found->count == found->room || texts_bytes(found) + text.size > byte_room;
        if (full && texts_find(found, text) == NO_TEXT) {
            StringTable *old = found;
            byte_room = 4 * texts_bytes(old) + LIMIT_TEXT;
            found = texts_extend(old, MIN(3 * (size_t)old->count + 16, values->count - i),
                                 byte_room - texts_bytes(old));
            mem_release(old);
        }
        map[i] = found ? texts_add(found, text) : 0;
    }
    return found;
}

// The same, in a block that is no larger than they need.
static const StringTable *distinct_texts(const Values *values, bool sorted, uint32_t *map) {
    StringTable *found = gather_texts(values, map);
    uint32_t *codes = found ? mem_alloc(found->count * sizeof *codes) : NULL;
    const StringTable *texts = codes ? texts_packed(found, NULL, sorted, codes) : NULL;
    for (size_t i = 0; texts && sorted && i < values->count; i++)
        map[i] = codes[map[i]];
    mem_release(codes);
    mem_release(found);
    return texts;
}

static bool is_coded(const msgpack_object *value) {
    return value_member(value, "codes") || value_member(value, "names");
}

// What a map has under `name`, which must be there and hold no texts.
static bool decode_numbers(Values *values, const msgpack_object *form, const char *name,
                           const char *path, Error *error) {
    char whole[112];
    snprintf(whole, sizeof whole, "%s.%s", path, name);
    return values_decode(values, value_member(form, name), whole, error) &&
           (!values->texts || INVALID(error, "%s: expected numbers, got texts", whole));
}

static bool decode_coded(const msgpack_object *value, const char *path, Values *codes,
                         Values *names, Error *error) {
    const msgpack_object *given_names = value_member(value, "names");
    if (!value_member(value, "codes") || !given_names || value->via.map.size != 2)
        return INVALID(error, "%s: expected {codes, names}, with both and no other key", path);
    char whole[112];
    snprintf(whole, sizeof whole, "%s.names", path);
    return decode_numbers(codes, value, "codes", path, error) &&
           values_decode(names, given_names, whole, error) &&
           (names->texts || !names->count ||
            INVALID(error, "%s: expected texts, got numbers", whole));
}

// Without `codes`, each of `names` is a row. `map` gives each name's code.
static bool fill_codes(Rows *rows, const Values *codes, const uint32_t *map, size_t name_count,
                       const char *path, Error *error) {
    for (size_t block = 0; block < blocks_for(rows->count); block++) {
        Chunk *chunk = rows->chunks[block];
        for (size_t i = 0, row = block * BLOCK_ROWS; i < chunk->rows; i++, row++) {
            double name = codes ? values_number(codes, row).high : (double)row;
            if (!(name >= 0 && name < (double)name_count && name == (double)(int64_t)name))
                return INVALID(error, "%s.codes[%zu]: %.15g is no index into the %zu names", path,
                               row, name, name_count);
            ((float *)chunk->data)[i] = (float)map[(int64_t)name];
        }
        chunk_update_stats(chunk);
    }
    return true;
}

bool prepare_texts(Prepared *column, const msgpack_object *value, const char *path, bool sorted,
                   const Source *source, Error *error) {
    Values codes, names;
    column->coded = is_coded(value);
    if (!column->coded && value->type != MSGPACK_OBJECT_ARRAY)
        return value_mismatch(value, path, "a list with a text for each row", error);
    if (!(column->coded ? decode_coded(value, path, &codes, &names, error)
                        : values_decode(&names, value, path, error)))
        return false;
    if (!names.texts && names.count)
        return INVALID(error, "%s: expected texts, got numbers", path);
    uint32_t *map = mem_alloc(names.count * sizeof *map);
    column->texts = arena_hold(source->arena,
                               map ? distinct_texts(&names, sorted && !column->coded, map) : NULL);
    size_t count = column->coded ? codes.count : names.count;
    Rows *rows = arena_hold(source->arena, rows_allocate(CHUNK_F4, 1, count));
    bool ok = column->texts && rows
                  ? fill_codes(rows, column->coded ? &codes : NULL, map, names.count, path, error)
                  : NO_MEMORY(error);
    mem_release(map);
    column->rows = rows;
    return ok;
}

// One of the `count` arrays of numbers that a form has.
static bool decode_member(Values *values, const msgpack_object *form, const char *name,
                          size_t count, const char *path, Error *error) {
    if (!value_member(form, name) || form->via.map.size != count)
        return INVALID(error, "%s: expected {times} or {integers, missing}, with no other key",
                       path);
    return decode_numbers(values, form, name, path, error);
}

static bool prepare_times(Prepared *column, const msgpack_object *value, const char *path,
                          const Source *source, Error *error) {
    Values seconds;
    if (!decode_member(&seconds, value, "times", 1, path, error))
        return false;
    seconds.integers = false;
    column->times = true;
    return prepare_values(column, &seconds, source, error);
}

static bool prepare_with_missing(Prepared *column, const msgpack_object *value, const char *path,
                                 const Source *source, Error *error) {
    Values integers, missing;
    if (!decode_member(&integers, value, "integers", 2, path, error) ||
        !decode_member(&missing, value, "missing", 2, path, error))
        return false;
    if (!integers.integers)
        return INVALID(error, "%s.integers: expected integers, got floats", path);
    if (missing.count != integers.count)
        return INVALID(error, "%s.missing: %zu rows, but integers has %zu", path, missing.count,
                       integers.count);
    integers.missing = &missing;
    return prepare_values(column, &integers, source, error);
}

bool prepare_data_column(Arg *arg, const char *path, const Source *source, Error *error) {
    if (!arg_given(arg))
        return true;
    const msgpack_object *value = arg->value;
    Prepared *column = arena_alloc(source->arena, sizeof *column);
    if (!column)
        return NO_MEMORY(error);
    arg->prepared = column;
    bool listed = value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size &&
                  value_text(value->via.array.ptr, &(Text){0});
    if (listed || is_coded(value))
        return prepare_texts(column, value, path, true, source, error);
    if (value_member(value, "times"))
        return prepare_times(column, value, path, source, error);
    if (value_member(value, "integers") || value_member(value, "missing"))
        return prepare_with_missing(column, value, path, source, error);
    Values values;
    return values_decode(&values, value, path, error) &&
           prepare_values(column, &values, source, error);
}

bool prepare_data(const Arg *data, const Source *source, Error *error) {
    for (int i = 0; arg_given(data) && i < data->count; i++) {
        char path[96];
        snprintf(path, sizeof path, "data.%s", text_show(data->entries[i].name).text);
        if (!prepare_data_column(&data->entries[i].arg, path, source, error))
            return false;
    }
    return true;
}
