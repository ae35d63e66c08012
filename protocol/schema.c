#include "protocol/schema.h"

#include "base/vector.h"
#include "protocol/limits.h"
#include "protocol/value.h"

#include <math.h>
#include <stdio.h>

// What is being decoded, and where its results go.
typedef struct Place {
    const Key *key;
    const msgpack_object *value;
    char path[48];
    Arena *arena;
    Error *error;
} Place;

static Arg *decode_map(const Key *keys, const Place *place);

static bool mismatch(const Place *place, const char *wanted) {
    value_mismatch(place->value, place->path, wanted, place->error);
    return false;
}

void guess_offer(Guess *guess, const char *name) {
    size_t distance = text_distance(guess->typed, name);
    bool close = distance <= 1 + MAX(strlen(name), guess->typed.size) / 3 && *name;
    if (close && (!*guess->hint || distance < guess->distance)) {
        guess->distance = distance;
        snprintf(guess->hint, sizeof guess->hint, "; did you mean \"%s\"?", name);
    }
}

static bool check_number(const Place *place, double number) {
    const Key *key = place->key;
    if (!isfinite(number))
        return INVALID(place->error, "%s: expected a finite number, got %g", place->path, number);
    if (key->whole && number != floor(number))
        return INVALID(place->error, "%s: expected an integer, got %.15g", place->path, number);
    if (key->positive && number <= 0)
        return INVALID(place->error, "%s: expected a number above 0, got %g", place->path, number);
    if ((key->low == 0 && key->high == 0) || (number >= key->low && number <= key->high))
        return true;
    if (isinf(key->high))
        return INVALID(place->error, "%s: expected at least %g, got %g", place->path, key->low,
                       number);
    return FAIL(place->error,
                key->capped && number > key->high ? ERROR_LIMIT_EXCEEDED : ERROR_INVALID_ARGUMENT,
                "%s: expected %.15g to %.15g, got %.15g", place->path, key->low, key->high, number);
}

static bool check_numbers(const Place *place, const Array *array) {
    for (size_t i = 0; i < array_length(array); i++) {
        double number;
        array_read(array, i, 1, &number);
        if (!check_number(place, number))
            return false;
    }
    return true;
}

static const char *count_range(char text[32], int least, int most) {
    snprintf(text, 32, least == most ? "%d number%.0d" : "%d or %d number", least,
             least == most ? 0 : most);
    return most > 1 ? strncat(text, "s", 2) : text;
}

static bool is_container(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_ARRAY || value->type == MSGPACK_OBJECT_MAP;
}

static bool decode_array(const Place *place, bool colors, Array *array) {
    return array_decode(place->value, place->path, colors, place->arena, array, place->error);
}

static bool decode_vector(const Place *place, int least, int most, Array *array, Arg *arg) {
    char wanted[32];
    if (!is_container(place->value))
        return mismatch(place, count_range(wanted, least, most));
    if (!decode_array(place, false, array))
        return false;
    size_t count = array_length(array);
    if (array->dimensions > 1)
        return INVALID(place->error, "%s: expected %s, got %zu rows", place->path,
                       count_range(wanted, least, most), array->shape[0]);
    if (count < (size_t)least || count > (size_t)most)
        return INVALID(place->error, "%s: expected %s, got %zu", place->path,
                       count_range(wanted, least, most), count);
    arg->count = (int)count;
    array_read(array, 0, count, arg->number);
    return check_numbers(place, array);
}

static bool decode_number(const Place *place, Arg *arg) {
    Array array;
    arg->count = 1;
    if (value_number(place->value, &arg->number[0]))
        return check_number(place, arg->number[0]);
    if (place->value->type == MSGPACK_OBJECT_MAP && decode_vector(place, 1, 1, &array, arg))
        return true; // a NumPy scalar, as msgpack-numpy writes it
    return mismatch(place, place->key->whole ? "an integer" : "a number");
}

static bool decode_color(const Place *place, Arg *arg) {
    Array array;
    if (is_container(place->value)) {
        if (!decode_vector(place, 3, 4, &array, arg))
            return false;
        array.shape[1] = (size_t)arg->count;
        if (!array_read_color(&array, 0, place->path, arg->number, place->error))
            return false;
    } else if (!value_hex_color(place->value, arg->number)) {
        return mismatch(place, "\"#rrggbb\", \"#rrggbbaa\", or 3 or 4 numbers from 0 to 1");
    }
    arg->count = 4;
    return true;
}

static bool decode_box(const Place *place, Arg *arg) {
    Array array;
    if (!is_container(place->value))
        return mismatch(place, "[min, max]");
    if (!decode_array(place, false, &array) || !check_numbers(place, &array))
        return false;
    if (array.shape[0] != 2 || array.shape[1] != 3 || array.shape[2] != 1)
        return mismatch(place, "[min, max], each of 3 numbers");
    arg->count = 6;
    array_read(&array, 0, 6, arg->number);
    for (int i = 0; i < 3; i++)
        if (arg->number[i] > arg->number[i + 3])
            return INVALID(place->error, "%s: expected [min, max], but %g is above %g", place->path,
                           arg->number[i], arg->number[i + 3]);
    return true;
}

static bool decode_choice(const Place *place, Arg *arg) {
    const char *const *choices = place->key->choices;
    Guess guess = {0};
    arg->count = 1;
    value_text(place->value, &guess.typed);
    for (int i = 0; choices[i]; i++)
        if (text_is(guess.typed, choices[i])) {
            arg->number[0] = i;
            return true;
        }
    char wanted[160] = "one of";
    for (int i = 0; choices[i]; i++) {
        size_t length = strlen(wanted);
        snprintf(wanted + length, sizeof wanted - length, "%s \"%s\"", i ? "," : "", choices[i]);
        guess_offer(&guess, choices[i]);
    }
    mismatch(place, wanted);
    Error plain = *place->error;
    return INVALID(place->error, "%s%s", plain.message, guess.hint);
}

static bool decode_choices(const Place *place, Arg *arg) {
    if (place->value->type != MSGPACK_OBJECT_ARRAY)
        return mismatch(place, "an array of names");
    unsigned bits = 0;
    Place item = *place;
    for (size_t i = 0; i < place->value->via.array.size; i++) {
        item.value = &place->value->via.array.ptr[i];
        if (!decode_choice(&item, arg))
            return false;
        bits |= 1U << arg_int(arg);
    }
    arg->number[0] = bits;
    return true;
}

static bool decode_text(const Place *place, Arg *arg) {
    bool id = place->key->type == KEY_ID;
    double number;
    if (value_number(place->value, &number) && isfinite(number) &&
        (!id || (number >= 0 && number < 0x1p65 && number == floor(number)))) {
        char *digits = arena_alloc(place->arena, 32);
        if (!digits)
            return NO_MEMORY(place->error);
        if (place->value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
            snprintf(digits, 32, "%llu", (unsigned long long)place->value->via.u64);
        else
            snprintf(digits, 32, id ? "%.0f" : "%.10g", number + 0.0);
        arg->text = text_of(digits);
        return true;
    }
    if (!value_text(place->value, &arg->text))
        return mismatch(place, id ? "a string or a non-negative integer" : "a string");
    size_t most = id ? LIMIT_ID : place->key->most;
    if (arg->text.size > most || (id && !arg->text.size))
        return INVALID(place->error, "%s: expected %d to %zu bytes, got %zu", place->path, id, most,
                       arg->text.size);
    return text_valid_size(arg->text) == arg->text.size || mismatch(place, "valid UTF-8");
}

static bool decode_rows(const Place *place, bool colors, Array *array) {
    int least = colors ? 3 : place->key->least, most = colors ? 4 : place->key->most;
    if (!decode_array(place, colors, array))
        return false;
    if (array->dimensions != 1 && array->dimensions != 2)
        return INVALID(place->error,
                       "%s: expected a shape of [rows] or [rows, numbers], got %d "
                       "dimensions",
                       place->path, array->dimensions);
    if (!array->shape[0] && array->dimensions == 1)
        array->shape[1] = (size_t)least;
    char wanted[32];
    if (array->shape[1] < (size_t)least || array->shape[1] > (size_t)most)
        return INVALID(place->error, "%s: expected rows of %s, got %zu a row", place->path,
                       count_range(wanted, least, most), array->shape[1]);
    return !place->key->whole || check_numbers(place, array);
}

static bool decode_pixels(const Place *place, Array *array) {
    if (place->value->type == MSGPACK_OBJECT_ARRAY)
        return mismatch(place, "a typed map of u1 with shape [h, w, 3 or 4]");
    if (!decode_array(place, false, array))
        return false;
    if (array_is(array, 'u', 1) && array_length(array) && array->shape[2] >= 3 &&
        array->shape[2] <= 4)
        return true;
    return INVALID(place->error,
                   "%s: expected u1 with shape [h, w, 3 or 4], got %c%d with shape [%zu, %zu, %zu]",
                   place->path, array->kind, array->item_size, array->shape[0], array->shape[1],
                   array->shape[2]);
}

static bool decode_colormap(const Place *place, Arg *arg) {
    if (!is_container(place->value))
        return decode_choice(place, arg);
    arg->count = 0;
    return decode_rows(place, true, &arg->array) && check_numbers(place, &arg->array) &&
           (arg->array.shape[0] || mismatch(place, "at least one colour"));
}

static bool decode_value(const Place *place, Arg *arg) {
    const msgpack_object *value = place->value;
    Array array;
    switch (place->key->type) {
    case KEY_BOOL:
        arg->count = 1;
        arg->number[0] = value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
        return value->type == MSGPACK_OBJECT_BOOLEAN || mismatch(place, "true or false");
    case KEY_NUMBER:
        return decode_number(place, arg);
    case KEY_VECTOR:
        if (place->key->least == 1 && !is_container(value))
            return decode_number(place, arg);
        return decode_vector(place, place->key->least, place->key->most, &array, arg);
    case KEY_COLOR:
        return decode_color(place, arg);
    case KEY_BOX:
        return decode_box(place, arg);
    case KEY_CHOICE:
        return decode_choice(place, arg);
    case KEY_CHOICES:
        return decode_choices(place, arg);
    case KEY_ID:
    case KEY_TEXT:
        return decode_text(place, arg);
    case KEY_BYTES:
        return value_text(value, &arg->text) || mismatch(place, "bytes");
    case KEY_ROWS:
    case KEY_COLORS:
        return decode_rows(place, place->key->type == KEY_COLORS, &arg->array);
    case KEY_PIXELS:
        return decode_pixels(place, &arg->array);
    case KEY_COLORMAP:
        return decode_colormap(place, arg);
    case KEY_MAP:
        if (value->type != MSGPACK_OBJECT_MAP && value->type != MSGPACK_OBJECT_NIL)
            return mismatch(place, "a map");
        arg->keys = decode_map(place->key->keys, place);
        return arg->keys;
    case KEY_LIST:
        if (value->type != MSGPACK_OBJECT_ARRAY)
            return mismatch(place, "an array");
        arg->list = value->via.array;
        return true;
    }
    return false;
}

Arg schema_default(const Key *key) {
    Arg arg = {.state = ARG_NIL, .count = key->fallback_count};
    memcpy(arg.number, key->fallback, sizeof key->fallback);
    return arg;
}

static Place descend(const Place *parent, const Key *key, const msgpack_object *value) {
    Place place = *parent;
    place.key = key;
    place.value = value;
    size_t length = strlen(place.path);
    if (length)
        place.path[length++] = '.';
    memcpy(place.path + length, key->name, strlen(key->name) + 1); // the tables' paths all fit
    return place;
}

static bool unknown_key(const Key *keys, const Place *place, Text name) {
    Guess guess = {.typed = name};
    bool drifts = false;
    for (const Key *key = keys; key->name; key++) {
        guess_offer(&guess, key->name);
        drifts |= !strcmp(key->name, "drift");
    }
    const char *hint = guess.hint;
    if (drifts && text_is(name, "velocity"))
        hint = "; for the server to move sprites send \"drift\", and to colour them by speed send "
               "\"value\"";
    char choices[128] = "; here there are";
    size_t used = strlen(choices);
    for (const Key *key = keys; !*hint && key->name && used < sizeof choices; key++)
        used += (size_t)snprintf(choices + used, sizeof choices - used, "%s %s",
                                 key == keys ? "" : ",", key->name);
    if (!*hint && keys->name && used < sizeof choices)
        hint = choices;
    return INVALID(place->error, "%s%s%s: unknown key%s", place->path, *place->path ? "." : "",
                   text_show(name).text, hint);
}

static bool decode_entry(const Key *keys, const Place *place, const msgpack_object_kv *entry,
                         Arg *args) {
    Text name;
    if (!value_text(&entry->key, &name))
        return value_mismatch(&entry->key, *place->path ? place->path : "args", "strings as keys",
                              place->error);
    const Key *key = keys;
    while (key->name && !text_is(name, key->name))
        key++;
    if (!key->name)
        return unknown_key(keys, place, name);
    Arg *arg = &args[key - keys];
    Place inner = descend(place, key, &entry->val);
    if (arg_sent(arg))
        return INVALID(place->error, "%s: duplicate key", inner.path);
    arg->state = entry->val.type == MSGPACK_OBJECT_NIL ? ARG_NIL : ARG_GIVEN;
    return (!arg_given(arg) && key->type != KEY_MAP) || decode_value(&inner, arg);
}

static Arg *decode_map(const Key *keys, const Place *place) {
    size_t count = 0;
    while (keys[count].name)
        count++;
    Arg *args = arena_alloc(place->arena, count * sizeof(Arg));
    if (!args) {
        error_set_no_memory(place->error);
        return NULL;
    }
    bool nil = place->value && place->value->type == MSGPACK_OBJECT_NIL;
    for (size_t i = 0; i < count; i++) {
        args[i] = schema_default(&keys[i]);
        args[i].state = nil && *keys[i].name ? ARG_NIL : ARG_ABSENT;
    }
    for (size_t i = 0; place->value && !nil && i < place->value->via.map.size; i++)
        if (!decode_entry(keys, place, &place->value->via.map.ptr[i], args))
            return NULL;
    for (size_t i = 0; i < count && !nil; i++)
        if (keys[i].required && !arg_given(&args[i])) {
            error_set(place->error, ERROR_INVALID_ARGUMENT, "%s: required, but %s",
                      descend(place, &keys[i], NULL).path, arg_sent(&args[i]) ? "nil" : "missing");
            return NULL;
        }
    return args;
}

Arg *schema_decode(const Key *keys, const msgpack_object *map, Arena *arena, Error *error) {
    return decode_map(keys, &(Place){.value = map, .arena = arena, .error = error});
}
