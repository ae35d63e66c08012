/* The caller's arrays, in any layout, as typed maps. `name` is for errors. */
#pragma once

#include "message.h"

static inline bool scast_given(const scast_array *array) {
    return array->type != SCAST_ABSENT || array->data;
}

void scast_pack_column(scast_message *message, const char *name, const scast_array *array,
                       size_t count);
/* Rows of any length. The array's own `width` is not read. */
void scast_pack_grid(scast_message *message, const char *name, const scast_array *array,
                     size_t height, size_t width);
/* The object's x, y and z, as one column. */
void scast_pack_xyz(scast_message *message, const scast_object *object);
