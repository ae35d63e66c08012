#include "msgpack_values.h"

#include "clients/c/journal/platform.h"
#include "protocol/limits.h"
#include "protocol/typed_array.h"

const char *scast_terminated(const msgpack_object *value, msgpack_zone *zone) {
    Text text = as_text(value);
    char *copy =
        value->type == MSGPACK_OBJECT_STR ? msgpack_zone_malloc(zone, text.size + 1) : NULL;
    if (!copy)
        return NULL;
    copy[text.size] = '\0';
    return memcpy(copy, text.data, text.size);
}

/* The rest of the path is tried whole first, since a name in `data` may have dots of its own. */
const msgpack_object *scast_at(const msgpack_object *value, const char *path) {
    while (*path && is_nil(map_field(value, path))) {
        char step[LIMIT_ID + 1] = "";
        size_t length = strcspn(path, ".");
        memcpy(step, path, length < sizeof step ? length : 0);
        bool index = *step && !step[strspn(step, "0123456789")];
        value = index ? item_at(value, strtoul(step, NULL, 10)) : map_field(value, step);
        path += length + (path[length] == '.');
    }
    return *path ? map_field(value, path) : value;
}

double scast_number_of(const msgpack_object *value) {
    double number = NAN;
    value_number(value, &number);
    return value->type == MSGPACK_OBJECT_BOOLEAN ? value->via.boolean : number;
}

/* Where the numbers of a value go: as many as fit, to one of the two arrays. */
typedef struct {
    size_t room, count;
    double *numbers;
    int64_t *integers;
    bool wants_whole, failed;
} collector;

/* Unless it came as an `integer`, a whole number has a magnitude under 2^63. */
static void collect_one(collector *to, ExactNumber number, bool integer) {
    bool whole = integer || (fabs(number.high) < 0x1p63 && number.high == floor(number.high));
    to->failed |= to->wants_whole && !whole;
    if (to->count < to->room && to->wants_whole)
        to->integers[to->count] = whole ? (int64_t)exact_bits(number) : 0;
    else if (to->count < to->room)
        to->numbers[to->count] = number.high;
    to->count++;
}

static void collect_typed(collector *to, const msgpack_object *map) {
    Text data = as_text(map_field(map, "data"));
    Array array = {.data = (const uint8_t *)data.data};
    if (!array_set_dtype(&array, as_text(map_field(map, "dtype"))))
        return;
    size_t count = data.size / array.item_size, end = to->count + count;
    for (size_t i = 0; i < count && (to->count < to->room || to->wants_whole); i++)
        collect_one(to, array_exact(&array, i), array.kind != 'f');
    to->count = end;
}

static void collect(collector *to, const msgpack_object *value) {
    if (value->type == MSGPACK_OBJECT_MAP) {
        collect_typed(to, value);
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        for (uint32_t i = 0; i < value->via.array.size; i++)
            collect(to, &value->via.array.ptr[i]);
    } else if (!is_nil(value) && value->type != MSGPACK_OBJECT_STR) {
        ExactNumber number;
        bool integer = true, known = value_exact(value, &number, &integer);
        collect_one(to, known ? number : (ExactNumber){NAN, 0}, integer);
    } else if (to->count < to->room && !to->wants_whole) {
        to->numbers[to->count] = NAN;
    }
}

static size_t collect_all(collector to, const msgpack_object *value) {
    fenv_t callers;
    float_traps_suspend(&callers);
    collect(&to, value);
    (void)fesetenv(&callers);
    return to.failed ? 0 : to.count;
}

size_t scast_numbers_of(const msgpack_object *value, size_t room, double *numbers) {
    return collect_all((collector){.room = room, .numbers = numbers}, value);
}

size_t scast_integers_of(const msgpack_object *value, size_t room, int64_t *integers) {
    return collect_all((collector){.room = room, .integers = integers, .wants_whole = true}, value);
}

int64_t scast_integer_of(const msgpack_object *value, int64_t otherwise) {
    int64_t integer = 0;
    bool is_one = value->type != MSGPACK_OBJECT_ARRAY && value->type != MSGPACK_OBJECT_MAP;
    return is_one && scast_integers_of(value, 1, &integer) ? integer : otherwise;
}
