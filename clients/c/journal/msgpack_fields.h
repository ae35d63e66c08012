// Reading decoded messages. What is absent or of another type reads as nil or empty.
#pragma once

#include "protocol/msgpack_value.h"

static const msgpack_object NIL_VALUE = {.type = MSGPACK_OBJECT_NIL};

static inline bool is_nil(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_NIL;
}

static inline const msgpack_object *map_field(const msgpack_object *map, const char *key) {
    const msgpack_object *member = value_member(map, key);
    return member ? member : &NIL_VALUE;
}

static inline const msgpack_object *item_at(const msgpack_object *list, size_t index) {
    bool has = list->type == MSGPACK_OBJECT_ARRAY && index < list->via.array.size;
    return has ? &list->via.array.ptr[index] : &NIL_VALUE;
}

static inline const msgpack_object *event_fields(const msgpack_object *event) {
    return item_at(item_at(event, 2), 0);
}

static inline Text as_text(const msgpack_object *value) {
    Text text = {"", 0};
    value_text(value, &text);
    return text;
}

static inline double number_at(const msgpack_object *map, const char *key, double otherwise) {
    double number;
    return value_number(map_field(map, key), &number) ? number : otherwise;
}

static inline bool flag_at(const msgpack_object *map, const char *key) {
    const msgpack_object *value = map_field(map, key);
    return value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
}
