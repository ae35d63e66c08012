// The fields of a decoded map. What is no map has none.
#pragma once

#include "protocol/msgpack_value.h"

// Nil if there is none.
static inline const msgpack_object *map_field(const msgpack_object *map, const char *key) {
    static const msgpack_object NIL = {0};
    const msgpack_object *member = map ? value_member(map, key) : NULL;
    return member ? member : &NIL;
}

static inline double number_at(const msgpack_object *map, const char *key, double otherwise) {
    double number;
    return value_number(map_field(map, key), &number) ? number : otherwise;
}

static inline bool flag_at(const msgpack_object *map, const char *key) {
    const msgpack_object *value = map_field(map, key);
    return value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
}
