#include "protocol/number_array.h"

#include "base/dynamic_array.h"
#include "protocol/msgpack_value.h"

#include <math.h>
#include <stdio.h>

static bool bad_part(const msgpack_object *value, const char *path, const char *part,
                     const char *wanted, Error *error) {
    char whole[96];
    snprintf(whole, sizeof whole, "%s%s", path, part);
    return value_mismatch(value, whole, wanted, error);
}

static bool bad_row(const msgpack_object *value, const char *path, size_t row, const char *wanted,
                    Error *error) {
    char part[32];
    snprintf(part, sizeof part, "[%zu]", row);
    return bad_part(value, path, part, wanted, error);
}

static bool decode_typed(const msgpack_object_map *map, const char *path, Items items, Array *array,
                         Error *error);

// SIZE_MAX for what is no row.
static size_t row_width(const msgpack_object *value, Array *typed) {
    if (value->type == MSGPACK_OBJECT_ARRAY)
        return value->via.array.size;
    Error ignored;
    bool is_typed = value->type == MSGPACK_OBJECT_MAP &&
                    decode_typed(&value->via.map, "", ITEMS_NUMBERS, typed, &ignored);
    return is_typed && typed->dimensions == 1 ? typed->shape[0] : SIZE_MAX;
}

static bool read_item(const msgpack_object *value, Items items, double *number) {
    bool on;
    if (items != ITEMS_FLAGS || !value_bool(value, &on))
        return value_number(value, number);
    *number = on;
    return true;
}

static bool read_plain_row(const msgpack_object *value, const char *path, size_t row, bool colors,
                           size_t width, double *numbers, Error *error) {
    if (colors && value_hex_color(value, numbers))
        return true;
    Array typed;
    size_t size = row_width(value, &typed);
    if (colors && size == 3)
        numbers[--width] = 1;
    if (size != width) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "a row of %zu numbers, like the first", width);
        return bad_row(value, path, row, colors ? "\"#rrggbb\" or 3 or 4 numbers" : wanted, error);
    }
    if (value->type == MSGPACK_OBJECT_MAP) {
        array_read(&typed, 0, width, numbers);
        for (size_t i = 0; colors && array_is(&typed, 'u', 1) && i < width; i++)
            numbers[i] /= 255;
        return true;
    }
    for (size_t i = 0; i < width; i++)
        if (!value_number(&value->via.array.ptr[i], &numbers[i]))
            return bad_row(&value->via.array.ptr[i], path, row, "numbers", error);
    return true;
}

static bool decode_plain(const msgpack_object_array *plain, const char *path, Items items,
                         Arena *arena, Array *array, Error *error) {
    *array = (Array){.shape = {plain->size, 1, 1}, .dimensions = 1, .kind = 'f', .item_size = 8};
    bool colors = items == ITEMS_COLORS;
    size_t width = !plain->size ? SIZE_MAX : colors ? 4 : row_width(plain->ptr, &(Array){0});
    if (width != SIZE_MAX) {
        array->dimensions = 2;
        array->shape[1] = width;
        if (array->shape[1] > 4)
            return bad_row(&plain->ptr[0], path, 0, "a row of at most 4 numbers", error);
    }
    double *numbers = arena_alloc(arena, array_length(array) * sizeof(double));
    if (!numbers)
        return NO_MEMORY(error);
    array->data = (const uint8_t *)numbers;
    for (size_t row = 0; row < plain->size; row++, numbers += array->shape[1]) {
        const msgpack_object *value = &plain->ptr[row];
        if (array->dimensions == 1 && !read_item(value, items, numbers))
            return bad_row(value, path, row, "a number", error);
        if (array->dimensions == 2 &&
            !read_plain_row(value, path, row, colors, array->shape[1], numbers, error))
            return false;
    }
    return true;
}

static bool decode_shape(const msgpack_object *value, Array *array) {
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size > 3)
        return false;
    for (uint8_t count = (uint8_t)value->via.array.size; array->dimensions < count;
         array->dimensions++) {
        double length;
        if (!value_number(&value->via.array.ptr[array->dimensions], &length) || length < 0 ||
            length > UINT32_MAX || length != floor(length))
            return false;
        array->shape[array->dimensions] = (size_t)length;
    }
    return true;
}

static bool decode_typed(const msgpack_object_map *map, const char *path, Items items, Array *array,
                         Error *error) {
    // The last three are msgpack-numpy's, which writes a scalar with no shape.
    enum { DTYPE, SHAPE, DATA, TYPE, ND, KIND, PARTS };
    static const char *const NAMES[PARTS] = {"dtype", "shape", "data", "type", "nd", "kind"};
    const msgpack_object *parts[PARTS] = {0};
    for (size_t i = 0; i < map->size; i++) {
        Text name = {0};
        int part = value_text(&map->ptr[i].key, &name) ? 0 : PARTS;
        while (part < PARTS && !text_is(name, NAMES[part]))
            part++;
        if (part == PARTS || parts[part])
            return INVALID(error, "%s.%s: %s key; a typed map has dtype, shape and data", path,
                           text_show(name).text, part == PARTS ? "unknown" : "duplicate");
        parts[part] = &map->ptr[i].val;
    }
    const msgpack_object *dtype = parts[DTYPE] ? parts[DTYPE] : parts[TYPE];
    if (!dtype || !parts[DATA] || (!parts[SHAPE] && !parts[ND]))
        return INVALID(error, "%s.%s: missing; a typed map has dtype, shape and data", path,
                       NAMES[!dtype         ? DTYPE
                             : !parts[DATA] ? DATA
                                            : SHAPE]);
    *array = (Array){.shape = {1, 1, 1}, .in_message = true};
    Text name;
    if (!value_text(dtype, &name) || !array_set_dtype(array, name) ||
        (array->kind == 'b' && items != ITEMS_FLAGS))
        return bad_part(dtype, path, ".dtype", "f4, f8, i1 to i8 or u1 to u8", error);
    if (parts[SHAPE] && !decode_shape(parts[SHAPE], array))
        return bad_part(parts[SHAPE], path, ".shape", "an array of up to 3 lengths", error);
    Text data;
    if (!value_text(parts[DATA], &data))
        return bad_part(parts[DATA], path, ".data", "bytes", error);
    double size = (double)array->shape[0] * (double)array->shape[1] * (double)array->shape[2] *
                  array->item_size;
    if (size != (double)data.size)
        return INVALID(error, "%s.data: %zu bytes, but its dtype and shape need %.0f", path,
                       data.size, size);
    array->data = (const uint8_t *)data.data;
    return true;
}

bool array_decode(const msgpack_object *value, const char *path, Items items, Arena *arena,
                  Array *array, Error *error) {
    if (value->type == MSGPACK_OBJECT_ARRAY)
        return decode_plain(&value->via.array, path, items, arena, array, error);
    if (value->type == MSGPACK_OBJECT_MAP)
        return decode_typed(&value->via.map, path, items, array, error);
    if (value->type == MSGPACK_OBJECT_BIN)
        return INVALID(error,
                       "%s: a bare bin does not say what it holds; send a typed map {dtype, "
                       "shape, data}",
                       path);
    return value_mismatch(value, path, "an array or a typed map {dtype, shape, data}", error);
}

bool array_read_color(const Array *array, size_t row, const char *path, double rgba[4],
                      Error *error) {
    const double slack = 0.01; // rounding in a client's arithmetic is no mistake
    size_t width = array->shape[1];
    rgba[3] = 1;
    array_read(array, row * width, width, rgba);
    for (size_t i = 0; i < width; i++) {
        double value = array_is(array, 'u', 1) ? rgba[i] / 255 : rgba[i];
        if (isfinite(value) && (value > 1 + slack || value < -slack))
            return INVALID(error,
                           "%s: colours run from 0 to 1, got %g; only u1 binary data runs from 0 "
                           "to 255",
                           path, value);
        rgba[i] = CLAMP(value, 0, 1);
    }
    return true;
}
