/* Named values and objects, and their packing. */
#include "pack_args.h"

#include "pack_columns.h"

#include <string.h>

scast_arg scast_nil(const char *key) {
    return (scast_arg){.key = key, .kind = SCAST_NIL};
}

scast_arg scast_bool(const char *key, bool value) {
    return (scast_arg){.key = key, .kind = SCAST_BOOL, .number = value};
}

scast_arg scast_number(const char *key, double value) {
    return (scast_arg){.key = key, .kind = SCAST_NUMBER, .number = value};
}

scast_arg scast_text(const char *key, const char *value) {
    return (scast_arg){.key = key, .kind = SCAST_TEXT, .data = value};
}

scast_arg scast_vector(const char *key, size_t length, const double *values) {
    return (scast_arg){
        .key = key, .kind = SCAST_VECTOR, .data = values, .rows = 1, .width = length};
}

scast_arg scast_rows(const char *key, size_t rows, size_t width, const double *values) {
    return (scast_arg){
        .key = key, .kind = SCAST_ROWS, .data = values, .rows = rows, .width = width};
}

scast_arg scast_map(const char *key, const scast_arg *args) {
    return (scast_arg){.key = key, .kind = SCAST_MAP, .data = args};
}

scast_arg scast_texts(const char *key, size_t count, const char *const *texts) {
    return (scast_arg){.key = key, .kind = SCAST_TEXTS, .data = texts, .rows = count, .width = 1};
}

/* It lies in two halves, as the struct has no field that is sure to hold it. */
scast_arg scast_integer(const char *key, int64_t value) {
    return (scast_arg){
        .key = key, .kind = SCAST_INTEGER, .rows = (uint64_t)value >> 32, .width = (uint32_t)value};
}

scast_arg scast_integers(const char *key, size_t length, const int64_t *values) {
    return (scast_arg){
        .key = key, .kind = SCAST_INTEGERS, .data = values, .rows = 1, .width = length};
}

scast_arg scast_column(const char *key, size_t rows, const scast_array *array) {
    return (scast_arg){.key = key, .kind = SCAST_COLUMN, .data = array, .rows = rows};
}

static void pack_texts(scast_message *message, const char *name, const char *const *texts,
                       size_t count) {
    msgpack_pack_array(&message->packer, count);
    for (size_t i = 0; i < count && scast_message_fits(message, count - i, 1); i++)
        if (texts[i])
            scast_pack_text(message, texts[i]);
        else
            scast_message_reject(message, name, "a text is NULL");
}

static void pack_vector(scast_message *message, const double *values, size_t length) {
    msgpack_pack_array(&message->packer, length);
    for (size_t i = 0; i < length && scast_message_fits(message, length - i, sizeof *values); i++)
        msgpack_pack_double(&message->packer, values[i]);
}

static void pack_integers(scast_message *message, const int64_t *values, size_t length) {
    msgpack_pack_array(&message->packer, length);
    for (size_t i = 0; i < length && scast_message_fits(message, length - i, 1); i++)
        msgpack_pack_int64(&message->packer, values[i]);
}

/* By its bits, since comparing it may raise a floating-point exception. */
static bool is_zero(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits << 1 == 0;
}

static void pack_entry(scast_message *message, const scast_arg *arg) {
    msgpack_packer *packer = &message->packer;
    scast_pack_text(message, arg->key);
    if (!arg->data && arg->kind != SCAST_INTEGER &&
        (arg->kind == SCAST_TEXT || arg->kind == SCAST_COLUMN || (arg->rows && arg->width))) {
        scast_message_reject(message, arg->key, "the value is NULL");
        return;
    }
    switch (arg->kind) {
    case SCAST_NIL:
        msgpack_pack_nil(packer);
        return;
    case SCAST_BOOL:
        (is_zero(arg->number) ? msgpack_pack_false : msgpack_pack_true)(packer);
        return;
    case SCAST_NUMBER:
        msgpack_pack_double(packer, arg->number);
        return;
    case SCAST_INTEGER:
        msgpack_pack_int64(packer, (int64_t)((uint64_t)arg->rows << 32 | arg->width));
        return;
    case SCAST_INTEGERS:
        pack_integers(message, arg->data, arg->width);
        return;
    case SCAST_TEXT:
        scast_pack_text(message, arg->data);
        return;
    case SCAST_VECTOR:
        pack_vector(message, arg->data, arg->width);
        return;
    case SCAST_ROWS:
        msgpack_pack_array(packer, arg->rows);
        for (size_t row = 0; row < arg->rows && !message->status; row++)
            pack_vector(message, (const double *)arg->data + row * arg->width, arg->width);
        return;
    case SCAST_MAP:
        scast_pack_args(message, arg->data, 0);
        return;
    case SCAST_TEXTS:
        pack_texts(message, arg->key, arg->data, arg->rows);
        return;
    case SCAST_COLUMN:
        scast_pack_column(message, arg->key, arg->data, arg->rows);
        return;
    }
    scast_message_reject(message, arg->key, "unknown kind of value");
}

void scast_pack_args(scast_message *message, const scast_arg *args, size_t more) {
    size_t count = 0;
    while (args && args[count].key)
        count++;
    msgpack_pack_map(&message->packer, count + more);
    for (size_t i = 0; i < count; i++)
        pack_entry(message, &args[i]);
}

/* Returns the list's length. */
static size_t list_columns(const scast_object *object, scast_arg *list, scast_array *arrays) {
    const struct {
        const char *name;
        const scast_array *array;
        int width;
    } columns[] = {
#define COLUMN(name, width) {#name, &object->name, width}
        COLUMN(position, 3), COLUMN(size, 1),     COLUMN(size_px, 1),   COLUMN(color, 3),
        COLUMN(value, 1),    COLUMN(rotation, 1), COLUMN(spin, 1),      COLUMN(frame, 1),
        COLUMN(lifetime, 1), COLUMN(drift, 3),    COLUMN(direction, 3), COLUMN(orientation, 4),
        COLUMN(opacity, 1),  COLUMN(weight, 1),   COLUMN(mirror_x, 1),  COLUMN(mirror_y, 1),
#undef COLUMN
    };
    size_t count = 0;
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        if (!scast_given(columns[i].array))
            continue;
        arrays[count] = *columns[i].array;
        arrays[count].width = arrays[count].width ? arrays[count].width : columns[i].width;
        list[count] = scast_column(columns[i].name, object->count, &arrays[count]);
        count++;
    }
    if (object->text)
        list[count++] = scast_texts("text", object->count, object->text);
    list[count].key = NULL;
    return count;
}

void scast_pack_object(scast_message *message, const scast_object *object, const scast_arg *args) {
    if (!object || !object->id) {
        scast_message_reject(message, "id", "an object needs one");
        return;
    }
    enum { ROOM = sizeof *object / sizeof(scast_array) };
    scast_arg columns[ROOM];
    scast_array arrays[ROOM];
    bool xyz = scast_given(&object->x) || scast_given(&object->y) || scast_given(&object->z);
    bool sprites = list_columns(object, columns, arrays) || xyz;
    const scast_arg parts[] = {
        scast_text("id", object->id),
        scast_map("style", object->style),
        scast_map("transform", object->transform),
        scast_map("links", object->links),
        scast_map("faces", object->faces),
        scast_map("data", object->data),
        scast_column("indices", object->count,
                     scast_given(&object->indices) ? &object->indices : NULL),
        scast_column("keys", object->count, scast_given(&object->keys) ? &object->keys : NULL),
        scast_texts("keys", object->count, object->text_keys),
    };
    const scast_arg *end = parts + sizeof parts / sizeof *parts;
    size_t present = sprites;
    for (const scast_arg *part = parts; part < end; part++)
        present += part->data != NULL;

    scast_pack_args(message, args, present);
    for (const scast_arg *part = parts; part < end; part++)
        if (part->data)
            pack_entry(message, part);
    if (!sprites)
        return;
    scast_pack_text(message, "sprites");
    scast_pack_args(message, columns, xyz);
    if (xyz) {
        scast_pack_text(message, "position");
        scast_pack_xyz(message, object);
    }
}
