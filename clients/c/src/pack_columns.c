#include "pack_columns.h"

#include "error.h"

#include <string.h>

enum { MAX_WIDTH = 4 };

/* Where each number of a row comes from: one strided lane for each. */
typedef struct {
    scast_type type;
    size_t width;
    const char *start[MAX_WIDTH];
    ptrdiff_t stride[MAX_WIDTH];
} lanes;

/* Adds the array's lanes, or fails the message. */
static void add_lanes(scast_message *message, lanes *to, const char *name, const scast_array *array,
                      size_t count) {
    ptrdiff_t size = (ptrdiff_t)scast_type_size(array->type);
    int width = array->width ? array->width : 1;
    if (!size)
        scast_message_reject(message, name, "set its type, such as SCAST_F64");
    else if (to->width && array->type != to->type)
        scast_message_reject(message, name, "x, y and z must have one type");
    else if (width < 1 || width > MAX_WIDTH - (int)to->width)
        scast_message_reject(message, name, "a row has 1 to 4 numbers");
    else if (count && !array->data)
        scast_message_reject(message, name, "data is NULL, but count is not 0");
    else if (array->inner_stride && array->inner_stride != size && !array->stride && count > 1)
        scast_message_reject(message, name, "inner_stride needs a stride");
    if (message->status)
        return;

    to->type = array->type;
    ptrdiff_t inner = array->inner_stride ? array->inner_stride : size;
    for (int i = 0; i < width; i++, to->width++) {
        to->start[to->width] = count ? (const char *)array->data + i * inner : NULL;
        to->stride[to->width] = array->stride ? array->stride : width * size;
    }
}

static bool is_packed(const lanes *from, size_t size) {
    for (size_t i = 0; i < from->width; i++)
        if (from->stride[i] != (ptrdiff_t)(from->width * size) ||
            from->start[i] != from->start[0] + i * size)
            return false;
    return true;
}

/* Inlined with a constant size, so that each memcpy is one move. */
static inline void gather(char *out, const lanes *from, size_t count, size_t size) {
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < from->width; i++, out += size)
            memcpy(out, from->start[i] + (ptrdiff_t)row * from->stride[i], size);
}

static void gather_lanes(char *out, const lanes *from, size_t count) {
    size_t size = scast_type_size(from->type);
    if (size == 8)
        gather(out, from, count, 8);
    else if (size == 4)
        gather(out, from, count, 4);
    else
        gather(out, from, count, 1);
}

/* NULL fails the message. */
static char *take_scratch(scast_message *message, const char *name, size_t size) {
    char *block = msgpack_zone_malloc(&message->scratch, size);
    if (!block)
        message->status = scast_fail(SCAST_SYSTEM, "%s: out of memory", name);
    return block;
}

static void pack_lanes(scast_message *message, const char *name, const lanes *from, size_t count) {
    size_t size = scast_type_size(from->type);
    if (!scast_message_fits(message, count, from->width * size))
        return;
    const char *data = from->start[0];
    if (count && !is_packed(from, size)) {
        char *rows = take_scratch(message, name, count * from->width * size);
        if (!rows)
            return;
        gather_lanes(rows, from, count);
        data = rows;
    }
    scast_pack_typed(message, from->type, from->width == 1 ? 1 : 2,
                     (const size_t[]){count, from->width}, data);
}

void scast_pack_column(scast_message *message, const char *name, const scast_array *array,
                       size_t count) {
    lanes from = {.width = 0};
    add_lanes(message, &from, name, array, count);
    pack_lanes(message, name, &from, count);
}

void scast_pack_grid(scast_message *message, const char *name, const scast_array *array,
                     size_t height, size_t width) {
    const size_t size = scast_type_size(array->type);
    if (!size || !array->data || !height || !width)
        scast_message_reject(message, name, "set its data and type, and the width and height");
    if (message->status || !scast_message_fits(message, width, size) ||
        !scast_message_fits(message, height, width * size))
        return;
    const ptrdiff_t inner = array->inner_stride ? array->inner_stride : (ptrdiff_t)size;
    const ptrdiff_t stride = array->stride ? array->stride : (ptrdiff_t)width * inner;
    const char *data = array->data;
    if (inner != (ptrdiff_t)size || stride != (ptrdiff_t)(width * size)) {
        char *rows = take_scratch(message, name, height * width * size);
        if (!rows)
            return;
        for (size_t y = 0; y < height; y++)
            gather_lanes(rows + y * width * size,
                         &(lanes){array->type, 1, {data + (ptrdiff_t)y * stride}, {inner}}, width);
        data = rows;
    }
    scast_pack_typed(message, array->type, 2, (const size_t[]){height, width}, data);
}

void scast_pack_xyz(scast_message *message, const scast_object *object) {
    if (scast_given(&object->position))
        scast_message_reject(message, "position", "give it, or x and y, but not both");
    if (!scast_given(&object->x) || !scast_given(&object->y))
        scast_message_reject(message, "position", "needs both x and y");
    lanes from = {.width = 0};
    add_lanes(message, &from, "x", &object->x, object->count);
    add_lanes(message, &from, "y", &object->y, object->count);
    if (scast_given(&object->z))
        add_lanes(message, &from, "z", &object->z, object->count);
    pack_lanes(message, "position", &from, object->count);
}
