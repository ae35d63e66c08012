#include "protocol/msgpack_value.h"

#include "protocol/typed_array.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

// A NumPy scalar, which msgpack-numpy writes as {nd: false, type, data}.
static bool decode_scalar(const msgpack_object *value, Array *scalar) {
    if (value->type != MSGPACK_OBJECT_MAP || value->via.map.size != 3)
        return false;
    const msgpack_object *nd = value_member(value, "nd"), *type = value_member(value, "type"),
                         *bytes = value_member(value, "data");
    Text dtype, data;
    if (!nd || nd->type != MSGPACK_OBJECT_BOOLEAN || nd->via.boolean || !type ||
        !value_text(type, &dtype) || !bytes || !value_text(bytes, &data))
        return false;
    *scalar = (Array){.data = (const uint8_t *)data.data, .shape = {1, 1, 1}};
    return array_set_dtype(scalar, dtype) && data.size == scalar->item_size;
}

bool value_number(const msgpack_object *value, double *number) {
    Array scalar;
    switch (value->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        *number = (double)value->via.u64;
        return true;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *number = (double)value->via.i64;
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *number = value->via.f64;
        return true;
    default:
        if (!decode_scalar(value, &scalar) || scalar.kind == 'b')
            return false;
        array_read(&scalar, 0, 1, number);
        return true;
    }
}

bool value_exact(const msgpack_object *value, ExactNumber *number, bool *integer) {
    Array scalar;
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        *number = exact_of_unsigned(value->via.u64);
    } else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        *number = exact_of_signed(value->via.i64);
    } else if (value->type == MSGPACK_OBJECT_BOOLEAN) {
        *number = (ExactNumber){value->via.boolean, 0};
    } else if (decode_scalar(value, &scalar)) {
        *number = array_exact(&scalar, 0);
        *integer &= scalar.kind != 'f';
    } else {
        *number = (ExactNumber){0};
        *integer = false;
        return value_number(value, &number->high);
    }
    return true;
}

bool value_bool(const msgpack_object *value, bool *on) {
    Array scalar;
    if (value->type == MSGPACK_OBJECT_BOOLEAN)
        *on = value->via.boolean;
    else if (decode_scalar(value, &scalar) && scalar.kind == 'b')
        *on = *scalar.data;
    else
        return false;
    return true;
}

bool value_text(const msgpack_object *value, Text *text) {
    if (value->type == MSGPACK_OBJECT_STR)
        *text = (Text){value->via.str.ptr, value->via.str.size};
    else if (value->type == MSGPACK_OBJECT_BIN)
        *text = (Text){value->via.bin.ptr, value->via.bin.size};
    else
        return false;
    return true;
}

const msgpack_object *value_member(const msgpack_object *value, const char *name) {
    for (size_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        Text key;
        if (value_text(&value->via.map.ptr[i].key, &key) && text_is(key, name))
            return &value->via.map.ptr[i].val;
    }
    return NULL;
}

bool value_hex_color(const msgpack_object *value, double rgba[4]) {
    Text text;
    if (!value_text(value, &text) || (text.size != 7 && text.size != 9) || text.data[0] != '#')
        return false;
    rgba[3] = 1;
    for (size_t i = 0; i < text.size / 2; i++) {
        char digits[] = {text.data[2 * i + 1], text.data[2 * i + 2], '\0'};
        if (!isxdigit((uint8_t)digits[0]) || !isxdigit((uint8_t)digits[1]))
            return false;
        rgba[i] = (double)strtol(digits, NULL, 16) / 255;
    }
    return true;
}

bool value_mismatch(const msgpack_object *value, const char *path, const char *wanted,
                    Error *error) {
    char came[96];
    double number;
    Text text;
    if (value_number(value, &number))
        snprintf(came, sizeof came, "%.15g", number);
    else if (value->type == MSGPACK_OBJECT_BIN && value->via.bin.size > 32)
        snprintf(came, sizeof came, "%u bytes", value->via.bin.size);
    else if (value_text(value, &text))
        snprintf(came, sizeof came, "\"%s\"", text_show(text).text);
    else if (value->type == MSGPACK_OBJECT_ARRAY)
        snprintf(came, sizeof came, "an array of %u", value->via.array.size);
    else if (value->type == MSGPACK_OBJECT_BOOLEAN)
        snprintf(came, sizeof came, "%s", value->via.boolean ? "true" : "false");
    else
        snprintf(came, sizeof came, "%s",
                 value->type == MSGPACK_OBJECT_NIL   ? "nil"
                 : value->type == MSGPACK_OBJECT_MAP ? "a map"
                                                     : "an extension value");
    return INVALID(error, "%s: expected %s, got %s", path, wanted, came);
}
