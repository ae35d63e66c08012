#include "values.h"

#include <math.h>
#include <string.h>

static const msgpack_object nil = {.type = MSGPACK_OBJECT_NIL};

msgpack_object_str scast_text_of(msgpack_object value) {
    return value.type == MSGPACK_OBJECT_STR ? value.via.str : (msgpack_object_str){0, ""};
}

bool scast_is_text(msgpack_object value, const char *wanted) {
    msgpack_object_str text = scast_text_of(value);
    return text.size == strlen(wanted) && memcmp(text.ptr, wanted, text.size) == 0;
}

const char *scast_terminated(msgpack_object value, msgpack_zone *zone) {
    msgpack_object_str text = scast_text_of(value);
    char *copy = value.type == MSGPACK_OBJECT_STR ? msgpack_zone_malloc(zone, text.size + 1) : NULL;
    if (!copy)
        return NULL;
    copy[text.size] = '\0';
    return memcpy(copy, text.ptr, text.size);
}

msgpack_object scast_field(msgpack_object map, const char *key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (scast_is_text(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    return nil;
}

msgpack_object scast_item(msgpack_object list, size_t index) {
    bool there = list.type == MSGPACK_OBJECT_ARRAY && index < list.via.array.size;
    return there ? list.via.array.ptr[index] : nil;
}

/* The rest of the path is tried whole first, since a name in `data` may have dots of its own. */
msgpack_object scast_at(msgpack_object value, const char *path) {
    while (*path && !scast_has(value, path)) {
        char step[64] = "";
        size_t length = strcspn(path, ".");
        memcpy(step, path, length < sizeof step ? length : 0);
        bool index = *step && !step[strspn(step, "0123456789")];
        value = index ? scast_item(value, strtoul(step, NULL, 10)) : scast_field(value, step);
        path += length + (path[length] == '.');
    }
    return *path ? scast_field(value, path) : value;
}

double scast_number_of(msgpack_object value) {
    switch (value.type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return value.via.boolean;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return (double)value.via.u64;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return (double)value.via.i64;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return value.via.f64;
    default:
        return NAN;
    }
}

/* One little-endian item. */
static double read_item(const char *bytes, char kind, size_t size) {
    uint64_t fill = kind == 'i' && bytes[size - 1] & 0x80 ? UINT64_MAX : 0;
    union {
        uint64_t bits;
        int64_t integer;
        double real;
    } wide = {fill};
    for (size_t i = size; i-- > 0;)
        wide.bits = wide.bits << 8 | (uint8_t)bytes[i];
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    if (kind == 'f')
        return size == 4 ? narrow.real : wide.real;
    return kind == 'i' ? (double)wide.integer : (double)wide.bits;
}

static size_t typed_numbers(msgpack_object map, size_t room, double *numbers) {
    msgpack_object_str dtype = scast_text_of(scast_field(map, "dtype"));
    msgpack_object data = scast_field(map, "data");
    size_t size = dtype.size >= 2 ? (size_t)(dtype.ptr[dtype.size - 1] - '0') : 0;
    if (data.type != MSGPACK_OBJECT_BIN || size < 1 || size > 8)
        return 0;
    size_t count = data.via.bin.size / size;
    for (size_t i = 0; i < count && i < room; i++)
        numbers[i] = read_item(data.via.bin.ptr + i * size, dtype.ptr[dtype.size - 2], size);
    return count;
}

size_t scast_numbers_of(msgpack_object value, size_t room, double *numbers) {
    if (value.type == MSGPACK_OBJECT_MAP)
        return typed_numbers(value, room, numbers);
    if (value.type != MSGPACK_OBJECT_ARRAY) {
        double number = scast_number_of(value);
        if (room)
            *numbers = number;
        return value.type != MSGPACK_OBJECT_NIL && value.type != MSGPACK_OBJECT_STR;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < value.via.array.size; i++)
        count += count < room
                     ? scast_numbers_of(scast_item(value, i), room - count, numbers + count)
                     : scast_numbers_of(scast_item(value, i), 0, NULL);
    return count;
}
