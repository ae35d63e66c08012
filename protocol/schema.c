#include "protocol/schema.h"

#include "base/dynamic_array.h"
#include "protocol/limits.h"
#include "protocol/msgpack_value.h"

#include <math.h>
#include <stdio.h>

// What is being decoded, and where its results go.
typedef struct DecodeContext {
    const Key *key;
    const msgpack_object *value;
    Arena *arena;
    Error *error;
    char path[112]; // the tables' paths all fit, with one name of a client's
} DecodeContext;

static bool decode_map(const Key *keys, const DecodeContext *at, Arg *map);

static void descend(DecodeContext *inner, const DecodeContext *outer, const char *name,
                    const msgpack_object *value) {
    inner->value = value;
    inner->arena = outer->arena;
    inner->error = outer->error;
    char *end = inner->path;
    for (const char *from = outer->path; *from; from++)
        *end++ = *from;
    if (end > inner->path)
        *end++ = '.';
    while (*name)
        *end++ = *name++;
    *end = '\0';
}

static bool mismatch(const DecodeContext *at, const char *wanted) {
    value_mismatch(at->value, at->path, wanted, at->error);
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

static bool check_number(const DecodeContext *at, double number) {
    const Key *key = at->key;
    if (!isfinite(number))
        return INVALID(at->error, "%s: expected a finite number, got %g", at->path, number);
    if (key->whole && number != floor(number))
        return INVALID(at->error, "%s: expected an integer, got %.15g", at->path, number);
    if (key->positive && number <= 0)
        return INVALID(at->error, "%s: expected a number above 0, got %g", at->path, number);
    if ((key->low == 0 && key->high == 0) || (number >= key->low && number <= key->high))
        return true;
    if (isinf(key->high))
        return INVALID(at->error, "%s: expected at least %g, got %g", at->path, key->low, number);
    return FAIL(at->error,
                key->capped && number > key->high ? ERROR_LIMIT_EXCEEDED : ERROR_INVALID_ARGUMENT,
                "%s: expected %.15g to %.15g, got %.15g", at->path, key->low, key->high, number);
}

static bool check_numbers(const DecodeContext *at, const Array *array) {
    for (size_t i = 0; i < array_length(array); i++) {
        double number;
        array_read(array, i, 1, &number);
        if (!check_number(at, number))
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

static bool decode_array(const DecodeContext *at, Items items, Array *array) {
    return array_decode(at->value, at->path, items, at->arena, array, at->error);
}

static bool decode_vector(const DecodeContext *at, int least, int most, Array *array, Arg *arg) {
    char wanted[32];
    if (!is_container(at->value))
        return mismatch(at, count_range(wanted, least, most));
    if (!decode_array(at, ITEMS_NUMBERS, array))
        return false;
    size_t count = array_length(array);
    if (array->dimensions > 1)
        return INVALID(at->error, "%s: expected %s, got %zu rows", at->path,
                       count_range(wanted, least, most), array->shape[0]);
    if (count < (size_t)least || count > (size_t)most)
        return INVALID(at->error, "%s: expected %s, got %zu", at->path,
                       count_range(wanted, least, most), count);
    arg->count = (int)count;
    memset(arg->number, 0, sizeof arg->number);
    arg->number[2] = at->key->absent_z;
    array_read(array, 0, count, arg->number);
    bool zero = true;
    for (size_t i = 0; i < count; i++) {
        if (!check_number(at, arg->number[i]))
            return false;
        zero &= arg->number[i] == 0;
    }
    return !zero || !at->key->not_zero ||
           INVALID(at->error, "%s: expected a %s with a length, got all zeros", at->path,
                   count == 4 ? "quaternion" : "direction");
}

static bool decode_number(const DecodeContext *at, Arg *arg) {
    Array array;
    arg->count = 1;
    if (value_number(at->value, &arg->number[0]))
        return check_number(at, arg->number[0]);
    if (at->value->type == MSGPACK_OBJECT_MAP && decode_vector(at, 1, 1, &array, arg))
        return true; // a typed map of one number
    return mismatch(at, at->key->whole ? "an integer" : "a number");
}

static bool decode_bool(const DecodeContext *at, Arg *arg) {
    bool on, flag = at->key->type == KEY_FLAG;
    arg->count = 1;
    if (value_bool(at->value, &on)) {
        arg->number[0] = on;
        return true;
    }
    if (flag && value_number(at->value, arg->number) && (*arg->number == 0 || *arg->number == 1))
        return true;
    return mismatch(at, flag ? "true, false, 0 or 1" : "true or false");
}

static bool decode_color(const DecodeContext *at, Arg *arg) {
    Array array;
    if (is_container(at->value)) {
        if (!decode_vector(at, 3, 4, &array, arg))
            return false;
        array.shape[1] = (size_t)arg->count;
        if (!array_read_color(&array, 0, at->path, arg->number, at->error))
            return false;
    } else if (!value_hex_color(at->value, arg->number)) {
        return mismatch(at, "\"#rrggbb\", \"#rrggbbaa\", or 3 or 4 numbers from 0 to 1");
    }
    arg->count = 4;
    return true;
}

static bool decode_box(const DecodeContext *at, Arg *arg) {
    Array array;
    if (!is_container(at->value))
        return mismatch(at, "[min, max]");
    if (!decode_array(at, ITEMS_NUMBERS, &array) || !check_numbers(at, &array))
        return false;
    size_t axes = array.shape[1];
    if (array.shape[0] != 2 || axes < 2 || axes > 3 || array.shape[2] != 1)
        return mismatch(at, "[min, max], each of 2 or 3 numbers");
    arg->count = 6;
    arg->number[2] = 0 - at->key->absent_z;
    arg->number[5] = at->key->absent_z;
    array_read(&array, 0, axes, arg->number);
    array_read(&array, axes, axes, arg->number + 3);
    for (int i = 0; i < 3; i++)
        if (arg->number[i] > arg->number[i + 3])
            return INVALID(at->error, "%s: expected [min, max], but %g is above %g", at->path,
                           arg->number[i], arg->number[i + 3]);
    return true;
}

static bool decode_choice(const DecodeContext *at, Arg *arg) {
    const char *const *choices = at->key->choices;
    bool on, is_switch = at->key->type == KEY_SWITCH;
    if (is_switch && value_bool(at->value, &on))
        return decode_bool(at, arg);
    Guess guess = {0};
    arg->count = 1;
    value_text(at->value, &guess.typed);
    for (int i = 0; choices[i]; i++)
        if (text_is(guess.typed, choices[i]) && key_offers(at->key, i)) {
            arg->number[0] = i;
            return true;
        }
    char wanted[160];
    snprintf(wanted, sizeof wanted, is_switch ? "one of true, false" : "one of");
    for (int i = 0, listed = is_switch; choices[i]; i++) {
        if (!key_offers(at->key, i))
            continue;
        size_t length = strlen(wanted);
        snprintf(wanted + length, sizeof wanted - length, "%s \"%s\"", listed++ ? "," : "",
                 choices[i]);
        guess_offer(&guess, choices[i]);
    }
    mismatch(at, wanted);
    Error plain = *at->error;
    return INVALID(at->error, "%s%s", plain.message, guess.hint);
}

static bool decode_choices(const DecodeContext *at, Arg *arg) {
    if (at->value->type != MSGPACK_OBJECT_ARRAY)
        return mismatch(at, "an array of names");
    unsigned bits = 0;
    DecodeContext item = *at;
    for (size_t i = 0; i < at->value->via.array.size; i++) {
        item.value = &at->value->via.array.ptr[i];
        if (!decode_choice(&item, arg))
            return false;
        bits |= 1U << arg_int(arg);
    }
    arg->number[0] = bits;
    return true;
}

static bool decode_text(const DecodeContext *at, Arg *arg) {
    bool id = at->key->type == KEY_ID;
    double number;
    if (value_number(at->value, &number) && isfinite(number) &&
        (!id || (number >= 0 && number < 0x1p65 && number == floor(number)))) {
        char *digits = arena_alloc(at->arena, 32);
        if (!digits)
            return NO_MEMORY(at->error);
        if (at->value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
            snprintf(digits, 32, "%llu", (unsigned long long)at->value->via.u64);
        else
            snprintf(digits, 32, id ? "%.0f" : "%.10g", number + 0.0);
        arg->text = text_of(digits);
        return true;
    }
    if (!value_text(at->value, &arg->text))
        return mismatch(at, id ? "a string or a non-negative integer" : "a string");
    size_t most = id ? LIMIT_ID : at->key->most;
    if (arg->text.size > most || (id && !arg->text.size))
        return FAIL(at->error, at->key->capped ? ERROR_LIMIT_EXCEEDED : ERROR_INVALID_ARGUMENT,
                    "%s: expected %d to %zu bytes, got %zu", at->path, id, most, arg->text.size);
    return text_valid_size(arg->text) == arg->text.size || mismatch(at, "valid UTF-8");
}

static bool decode_rows(const DecodeContext *at, Items items, int least, int most, Array *array) {
    if (!decode_array(at, items, array))
        return false;
    if (array->dimensions != 1 && array->dimensions != 2)
        return INVALID(at->error,
                       "%s: expected a shape of [rows] or [rows, numbers], got %d "
                       "dimensions",
                       at->path, array->dimensions);
    if (!array->shape[0] && array->dimensions == 1)
        array->shape[1] = (size_t)least;
    char wanted[32];
    if (array->shape[1] < (size_t)least || array->shape[1] > (size_t)most)
        return INVALID(at->error, "%s: expected rows of %s, got %zu a row", at->path,
                       count_range(wanted, least, most), array->shape[1]);
    return !(at->key->whole || at->key->finite) || check_numbers(at, array);
}

static bool decode_per_row(const DecodeContext *at, Arg *arg) {
    bool typed = at->value->type == MSGPACK_OBJECT_MAP;
    if (typed && !decode_array(at, ITEMS_NUMBERS, &arg->array))
        return false;
    if (!is_container(at->value) || (typed && !arg->array.dimensions))
        return decode_number(at, arg);
    arg->count = 0;
    return decode_rows(at, ITEMS_NUMBERS, 1, 1, &arg->array);
}

static bool decode_pairs(const DecodeContext *at, Arg *arg) {
    Text text;
    if (is_container(at->value))
        return decode_rows(at, ITEMS_NUMBERS, 2, 2, &arg->array);
    arg->count = 1;
    return (value_text(at->value, &text) && text_is(text, "strip")) ||
           mismatch(at, "rows of 2 row numbers, or \"strip\"");
}

static bool decode_name(const DecodeContext *at, const msgpack_object *value, NamedArg *entries,
                        size_t index) {
    Text *name = &entries[index].name;
    if (!value_text(value, name) || !name->size || name->size > LIMIT_ID ||
        text_valid_size(*name) != name->size)
        return value_mismatch(value, at->path, "names of 1 to 255 bytes of UTF-8", at->error);
    for (size_t i = 0; i < index; i++)
        if (text_equal(entries[i].name, *name))
            return INVALID(at->error, "%s.%s: duplicate key", at->path, text_show(*name).text);
    return true;
}

static bool make_entries(const DecodeContext *at, uint32_t count, Arg *arg) {
    const bool named = at->key->type == KEY_NAMED;
    const uint16_t most = named ? LIMIT_NAMES : at->key->most;
    if (count > most)
        return FAIL(at->error, ERROR_LIMIT_EXCEEDED, "%s: %u %s, but the limit is %d", at->path,
                    count, named ? "names" : "items", most);
    arg->count = (int)count;
    arg->entries = arena_alloc(at->arena, count * sizeof(NamedArg));
    return arg->entries || NO_MEMORY(at->error);
}

static bool decode_named(const DecodeContext *at, Arg *arg) {
    if (at->value->type != MSGPACK_OBJECT_MAP)
        return mismatch(at, "a map");
    const msgpack_object_map *map = &at->value->via.map;
    if (!make_entries(at, map->size, arg))
        return false;
    for (size_t i = 0; i < map->size; i++) {
        if (!decode_name(at, &map->ptr[i].key, arg->entries, i))
            return false;
        Arg *entry = &arg->entries[i].arg;
        entry->value = &map->ptr[i].val;
        entry->state = entry->value->type == MSGPACK_OBJECT_NIL ? ARG_NIL : ARG_GIVEN;
        DecodeContext inner = {0};
        descend(&inner, at, text_show(arg->entries[i].name).text, entry->value);
        if (at->key->keys && !decode_map(at->key->keys, &inner, entry))
            return false;
    }
    return true;
}

static bool decode_ids(const DecodeContext *at, Arg *arg) {
    static const Key ID = {.type = KEY_ID};
    const bool listed = at->value->type == MSGPACK_OBJECT_ARRAY;
    if (!make_entries(at, listed ? at->value->via.array.size : 1, arg))
        return false;
    DecodeContext item = *at;
    item.key = &ID;
    for (int i = 0; i < arg->count; i++) {
        if (listed) {
            item.value = &at->value->via.array.ptr[i];
            snprintf(item.path, sizeof item.path, "%.64s[%d]", at->path, i);
        }
        if (!decode_text(&item, &arg->entries[i].arg))
            return false;
        arg->entries[i].name = arg->entries[i].arg.text;
    }
    return true;
}

static bool decode_maps(const DecodeContext *at, Arg *arg) {
    if (at->value->type != MSGPACK_OBJECT_ARRAY)
        return mismatch(at, "an array of maps");
    const msgpack_object_array *list = &at->value->via.array;
    if (!make_entries(at, list->size, arg))
        return false;
    for (int i = 0; i < arg->count; i++) {
        DecodeContext item = {.value = &list->ptr[i], .arena = at->arena, .error = at->error};
        snprintf(item.path, sizeof item.path, "%.64s[%d]", at->path, i);
        if (item.value->type != MSGPACK_OBJECT_MAP)
            return mismatch(&item, "a map");
        if (!decode_map(at->key->keys, &item, &arg->entries[i].arg))
            return false;
    }
    return true;
}

static bool decode_pixels(const DecodeContext *at, Array *array) {
    if (at->value->type == MSGPACK_OBJECT_ARRAY)
        return mismatch(at, "a typed map of u1 with shape [h, w, 3 or 4]");
    if (!decode_array(at, ITEMS_NUMBERS, array))
        return false;
    if (array_is(array, 'u', 1) && array_length(array) && array->shape[2] >= 3 &&
        array->shape[2] <= 4)
        return true;
    return INVALID(
        at->error, "%s: expected u1 with shape [h, w, 3 or 4], got %c%d with shape [%zu, %zu, %zu]",
        at->path, array->kind, array->item_size, array->shape[0], array->shape[1], array->shape[2]);
}

const Key COLORMAP_KEYS[] = {{.name = "colors", .type = KEY_COLORMAP, .required = true},
                             {.name = "bad", .type = KEY_COLOR},
                             {.name = "under", .type = KEY_COLOR},
                             {.name = "over", .type = KEY_COLOR},
                             {0}};

static bool decode_colormap(const DecodeContext *at, Arg *arg) {
    bool outer = at->key != COLORMAP_KEYS;
    if (outer && !is_container(at->value))
        return decode_choice(at, arg);
    if (outer && at->value->type == MSGPACK_OBJECT_MAP && !value_member(at->value, "data")) {
        arg->count = COLORMAP_AS_MAP;
        return decode_map(COLORMAP_KEYS, at, arg);
    }
    arg->count = COLORMAP_AS_LIST;
    return decode_rows(at, ITEMS_COLORS, 3, 4, &arg->array) && check_numbers(at, &arg->array) &&
           (arg->array.shape[0] || mismatch(at, "at least one colour"));
}

static bool decode_value(const DecodeContext *at, Arg *arg) {
    const msgpack_object *value = at->value;
    Array array;
    switch (at->key->type) {
    case KEY_BOOL:
    case KEY_FLAG:
        return decode_bool(at, arg);
    case KEY_NUMBER:
        return decode_number(at, arg);
    case KEY_VECTOR:
        if (at->key->least == 1 && !is_container(value))
            return decode_number(at, arg);
        return decode_vector(at, at->key->least, at->key->most, &array, arg);
    case KEY_COLOR:
        return decode_color(at, arg);
    case KEY_BOX:
        return decode_box(at, arg);
    case KEY_CHOICE:
    case KEY_SWITCH:
        return decode_choice(at, arg);
    case KEY_CHOICES:
        return decode_choices(at, arg);
    case KEY_ID:
    case KEY_TEXT:
        return decode_text(at, arg);
    case KEY_IDS:
        return decode_ids(at, arg);
    case KEY_BYTES:
        return value_text(value, &arg->text) || mismatch(at, "bytes");
    case KEY_ROWS:
        return decode_rows(at, ITEMS_NUMBERS, at->key->least, at->key->most, &arg->array);
    case KEY_PER_ROW:
        return decode_per_row(at, arg);
    case KEY_FLAGS:
        return decode_rows(at, ITEMS_FLAGS, 1, 1, &arg->array);
    case KEY_PAIRS:
        return decode_pairs(at, arg);
    case KEY_COLORS:
        return decode_rows(at, ITEMS_COLORS, 3, 4, &arg->array);
    case KEY_PIXELS:
        return decode_pixels(at, &arg->array);
    case KEY_COLORMAP:
        return decode_colormap(at, arg);
    case KEY_MAP:
        return decode_map(at->key->keys, at, arg);
    case KEY_MAPS:
        return decode_maps(at, arg);
    case KEY_NAMED:
        return decode_named(at, arg);
    case KEY_TEXTS:
    case KEY_VALUES:
    case KEY_ANY:
        arg->value = value;
        return true;
    case KEY_LIST:
        if (value->type != MSGPACK_OBJECT_ARRAY)
            return mismatch(at, "an array");
        arg->list = value->via.array;
        return true;
    }
    return false;
}

static bool unknown_key(const Key *keys, const DecodeContext *at, Text name) {
    Guess guess = {.typed = name};
    bool drifts = false;
    for (const Key *key = keys; key->name; key++) {
        if (*key->name != '_') // not a private key
            guess_offer(&guess, key->name);
        drifts |= !strcmp(key->name, "drift");
    }
    const char *hint = guess.hint;
    if (drifts && text_is(name, "velocity"))
        hint = "; for the server to move sprites send \"drift\", and to colour them by speed send "
               "\"value\"";
    char choices[160] = "; here there are";
    size_t used = strlen(choices);
    size_t start = used;
    for (const Key *key = keys; !*hint && key->name && used < sizeof choices; key++)
        if (*key->name && *key->name != '_')
            used += (size_t)snprintf(choices + used, sizeof choices - used, "%s %s",
                                     used > start ? "," : "", key->name);
    if (!*hint && used > start && used < sizeof choices)
        hint = choices;
    return INVALID(at->error, "%s%s%s: unknown key%s", at->path, *at->path ? "." : "",
                   text_show(name).text, hint);
}

static void take_default(Arg *arg, const Key *key) {
    arg->count = key->fallback_count;
    memcpy(arg->number, key->fallback, sizeof key->fallback);
}

static bool decode_entry(const Key *keys, const DecodeContext *at, const msgpack_object_kv *entry,
                         Arg *map) {
    Text name;
    if (!value_text(&entry->key, &name))
        return value_mismatch(&entry->key, *at->path ? at->path : "args", "strings as keys",
                              at->error);
    const Key *key = keys;
    while (key->name && !text_is(name, key->name))
        key++;
    if (!key->name)
        return unknown_key(keys, at, name);
    Arg *arg = (Arg *)&map->keys[key - keys];
    DecodeContext inner;
    descend(&inner, at, key->name, &entry->val);
    inner.key = key;
    if (arg_sent(arg))
        return INVALID(at->error, "%s: duplicate key", inner.path);
    arg->state = entry->val.type == MSGPACK_OBJECT_NIL ? ARG_NIL : ARG_GIVEN;
    map->sent |= 1ULL << (key - keys);
    take_default(arg, key);
    return (!arg_given(arg) && key->type != KEY_MAP) || decode_value(&inner, arg);
}

static bool decode_map(const Key *keys, const DecodeContext *at, Arg *map) {
    bool nil = at->value && at->value->type == MSGPACK_OBJECT_NIL;
    if (at->value && !nil && at->value->type != MSGPACK_OBJECT_MAP)
        return mismatch(at, "a map");
    size_t sparse = at->key && !nil ? (size_t)at->key->sparse : 0, count = sparse;
    while (keys[count].name)
        count++;
    Arg *args = arena_alloc(at->arena, count * sizeof(Arg));
    if (!args)
        return NO_MEMORY(at->error);
    map->keys = args;
    map->sent = 0;
    uint64_t required = 0;
    for (size_t i = 0; !sparse && i < count; i++) {
        take_default(&args[i], &keys[i]);
        required |= (uint64_t)keys[i].required << i;
    }
    for (size_t i = 0; nil && i < count; i++) {
        args[i].state = *keys[i].name ? ARG_NIL : ARG_ABSENT;
        map->sent |= (uint64_t)arg_sent(&args[i]) << i;
    }
    for (size_t i = 0; at->value && !nil && i < at->value->via.map.size; i++)
        if (!decode_entry(keys, at, &at->value->via.map.ptr[i], map))
            return false;
    while (required && !nil) {
        int key = next_key(&required);
        if (!arg_given(&args[key]))
            return INVALID(at->error, "%s%s%s: required, but %s", at->path, *at->path ? "." : "",
                           keys[key].name, arg_sent(&args[key]) ? "nil" : "missing");
    }
    return true;
}

Arg *schema_decode(const Key *keys, const msgpack_object *map, Arena *arena, Error *error) {
    Arg decoded;
    DecodeContext top = {.value = map, .arena = arena, .error = error};
    return decode_map(keys, &top, &decoded) ? (Arg *)decoded.keys : NULL;
}
