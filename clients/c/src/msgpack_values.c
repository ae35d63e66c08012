#include "msgpack_values.h"

#include "float_bits.h"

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

bool scast_integer_of(msgpack_object value, int64_t *integer) {
    if (value.type != MSGPACK_OBJECT_POSITIVE_INTEGER &&
        value.type != MSGPACK_OBJECT_NEGATIVE_INTEGER)
        return scast_whole(scast_number_of(value), integer);
    *integer = value.via.i64;
    return true;
}

int64_t scast_count_of(msgpack_object value) {
    int64_t count = -1;
    return scast_integer_of(value, &count) && count >= 0 ? count : -1;
}

/* Where the numbers of a value go: as many as fit, to one of the two arrays. */
typedef struct {
    size_t room, count;
    double *numbers;
    int64_t *integers;
    bool wants_whole, failed;
} collector;

static void collect_one(collector *to, msgpack_object number) {
    int64_t integer = 0;
    to->failed |= to->wants_whole && !scast_integer_of(number, &integer);
    if (to->count < to->room && to->wants_whole)
        to->integers[to->count] = integer;
    else if (to->count < to->room)
        to->numbers[to->count] = scast_number_of(number);
    to->count++;
}

/* One little-endian item. */
static msgpack_object read_item(const char *bytes, char kind, size_t size) {
    bool negative = kind == 'i' && bytes[size - 1] & 0x80;
    uint64_t bits = negative ? UINT64_MAX : 0;
    for (size_t i = size; i-- > 0;)
        bits = bits << 8 | (uint8_t)bytes[i];
    if (kind != 'f')
        return (msgpack_object){negative ? MSGPACK_OBJECT_NEGATIVE_INTEGER
                                         : MSGPACK_OBJECT_POSITIVE_INTEGER,
                                {.u64 = bits}};
    double real = size == 4 ? scast_widen((uint32_t)bits) : scast_double_from_bits(bits);
    return (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = real}};
}

static void collect_typed(collector *to, msgpack_object map) {
    msgpack_object_str dtype = scast_text_of(scast_field(map, "dtype"));
    msgpack_object data = scast_field(map, "data");
    size_t size = dtype.size >= 2 ? (size_t)(dtype.ptr[dtype.size - 1] - '0') : 0;
    if (data.type != MSGPACK_OBJECT_BIN || size < 1 || size > 8)
        return;
    size_t count = data.via.bin.size / size, end = to->count + count;
    for (size_t i = 0; i < count && (to->count < to->room || to->wants_whole); i++)
        collect_one(to, read_item(data.via.bin.ptr + i * size, dtype.ptr[dtype.size - 2], size));
    to->count = end;
}

static void collect(collector *to, msgpack_object value) {
    if (value.type == MSGPACK_OBJECT_MAP)
        collect_typed(to, value);
    else if (value.type == MSGPACK_OBJECT_ARRAY)
        for (uint32_t i = 0; i < value.via.array.size; i++)
            collect(to, value.via.array.ptr[i]);
    else if (value.type != MSGPACK_OBJECT_NIL && value.type != MSGPACK_OBJECT_STR)
        collect_one(to, value);
    else if (to->count < to->room && !to->wants_whole)
        to->numbers[to->count] = NAN;
}

size_t scast_numbers_of(msgpack_object value, size_t room, double *numbers) {
    collector to = {.room = room};
    to.numbers = numbers;
    collect(&to, value);
    return to.count;
}

size_t scast_integers_of(msgpack_object value, size_t room, int64_t *integers) {
    collector to = {.room = room, .wants_whole = true};
    to.integers = integers;
    collect(&to, value);
    return to.failed ? 0 : to.count;
}
