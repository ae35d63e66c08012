#include "protocol/array.h"

#include "base/vector.h"
#include "protocol/value.h"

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

// Whether a plain array's item is a typed map of these dimensions.
static bool is_typed(const msgpack_object *value, Items items, int dimensions, Array *array) {
    Error ignored;
    return value->type == MSGPACK_OBJECT_MAP &&
           decode_typed(&value->via.map, "", items, array, &ignored) &&
           array->dimensions == dimensions;
}

bool array_decode_scalar(const msgpack_object *value, Array *array) {
    return is_typed(value, ITEMS_FLAGS, 0, array);
}

// SIZE_MAX for what is no row.
static size_t row_width(const msgpack_object *value, Array *typed) {
    if (value->type == MSGPACK_OBJECT_ARRAY)
        return value->via.array.size;
    return is_typed(value, ITEMS_NUMBERS, 1, typed) ? typed->shape[0] : SIZE_MAX;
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

static bool decode_dtype(const msgpack_object *value, Items items, Array *array) {
    Text text;
    if (!value_text(value, &text) || text.size < 2 || text.size > 3)
        return false;
    if (text.size == 3 && (!text.data[0] || !strchr("<>=|", text.data[0])))
        return false;
    array->kind = text.data[text.size - 2];
    array->item_size = (uint8_t)(text.data[text.size - 1] - '0');
    array->swapped = text.data[0] == '>' && array->item_size > 1;
    bool wide = array->item_size == 4 || array->item_size == 8;
    if (array->kind == 'i' || array->kind == 'u')
        return wide || array->item_size == 1 || array->item_size == 2;
    if (array->kind == 'b')
        return items == ITEMS_FLAGS && array->item_size == 1;
    return array->kind == 'f' && wide;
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
    if (!decode_dtype(dtype, items, array))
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

#define READ_AS(type)                                                                              \
    for (size_t i = 0; i < count; i++) {                                                           \
        type item;                                                                                 \
        memcpy(&item, data + i * sizeof item, sizeof item);                                        \
        numbers[i] = (double)item;                                                                 \
    }                                                                                              \
    break

static void read_native(const Array *array, const uint8_t *data, size_t count, double *numbers) {
    // clang-format off
    switch (array->kind << 4 | array->item_size) {
    case 'f' << 4 | 4: READ_AS(float);
    case 'f' << 4 | 8: READ_AS(double);
    case 'i' << 4 | 1: READ_AS(int8_t);
    case 'i' << 4 | 2: READ_AS(int16_t);
    case 'i' << 4 | 4: READ_AS(int32_t);
    case 'i' << 4 | 8: READ_AS(int64_t);
    case 'b' << 4 | 1:
    case 'u' << 4 | 1: READ_AS(uint8_t);
    case 'u' << 4 | 2: READ_AS(uint16_t);
    case 'u' << 4 | 4: READ_AS(uint32_t);
    default: READ_AS(uint64_t);
    }
    // clang-format on
}

void array_read(const Array *array, size_t first, size_t count, double *numbers) {
    size_t size = array->item_size;
    if (!array->swapped) {
        read_native(array, array->data + first * size, count, numbers);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t item[8] = {0};
        for (size_t byte = 0; byte < size; byte++)
            item[byte] = array->data[(first + i + 1) * size - 1 - byte];
        read_native(array, item, 1, &numbers[i]);
    }
}

Exact array_exact(const Array *array, size_t index) {
    Exact value = {0};
    if (array->kind == 'f' || array->item_size < 8) {
        array_read(array, index, 1, &value.high);
        return value;
    }
    uint64_t bits;
    memcpy(&bits, array->data + index * sizeof bits, sizeof bits);
    bits = array->swapped ? __builtin_bswap64(bits) : bits;
    return array->kind == 'i' ? exact_of_signed((int64_t)bits) : exact_of_unsigned(bits);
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
