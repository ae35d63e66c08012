/* The values of an answer, in the forms that a program asks for. */
#pragma once

#include "clients/c/journal/msgpack_fields.h"

/* `path` is keys and indices, joined by dots. */
const msgpack_object *scast_at(const msgpack_object *value, const char *path);

/* A copy in `zone`; NULL for what is not text, or without memory. */
const char *scast_terminated(const msgpack_object *value, msgpack_zone *zone);

/* NaN for what is no number or boolean. */
double scast_number_of(const msgpack_object *value);
/* `otherwise` unless it is a whole number. One of 2^63 or more keeps its bits. */
int64_t scast_integer_of(const msgpack_object *value, int64_t otherwise);
/* All that a number, a list of any depth or a typed map holds. Returns their count. */
size_t scast_numbers_of(const msgpack_object *value, size_t room, double *numbers);
/* The same, but 0 unless all are whole. */
size_t scast_integers_of(const msgpack_object *value, size_t room, int64_t *integers);
