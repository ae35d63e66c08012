/* Reading decoded messages. What is absent or of another type reads as nil, NaN, -1 or empty. */
#ifndef SCAST_MSGPACK_VALUES_H
#define SCAST_MSGPACK_VALUES_H

#include <msgpack.h>

msgpack_object scast_field(msgpack_object map, const char *key);
msgpack_object scast_item(msgpack_object list, size_t index);
/* `path` is keys and indices, joined by dots. */
msgpack_object scast_at(msgpack_object value, const char *path);

static inline bool scast_has(msgpack_object map, const char *key) {
    return scast_field(map, key).type != MSGPACK_OBJECT_NIL;
}

static inline msgpack_object scast_event_body(msgpack_object event) {
    return scast_item(scast_item(event, 2), 0);
}

msgpack_object_str scast_text_of(msgpack_object value);
bool scast_is_text(msgpack_object value, const char *wanted);
/* A copy in `zone`; NULL for what is not text, or without memory. */
const char *scast_terminated(msgpack_object value, msgpack_zone *zone);

double scast_number_of(msgpack_object value);
/* False unless it is a whole number. One of 2^63 or more keeps its bits. */
bool scast_integer_of(msgpack_object value, int64_t *integer);
/* A whole number from 0 up, or else -1. */
int64_t scast_count_of(msgpack_object value);
/* All that a number, a list of any depth or a typed map holds. Returns their count. */
size_t scast_numbers_of(msgpack_object value, size_t room, double *numbers);
/* The same, but 0 unless all are whole. */
size_t scast_integers_of(msgpack_object value, size_t room, int64_t *integers);

#endif
