// Seeded random calls that change a scene. They are made from the protocol's tables, so a new key
// is sent as soon as it has a row there. Some are refused. A key that needs more takes a line in:
//
//   RANGES           if most numbers that it allows make a blank picture
//   write_fitting()  if its value must fit the scene, as a name or a row number does
//   odds_of()        if it must come with another key, or without one, or more often
#pragma once

#include "check.h"

#include "protocol/methods.h"
#include "server/methods/encoder/call_writer.h"
#include "server/methods/row_keys.h"
#include "server/methods/write_row_data.h"

#include <inttypes.h>

enum { MOST_KEYS_SENT = 512 };

typedef struct Generator {
    unsigned short seed[3];
    size_t large; // the rows of a large object
    bool extreme; // some numbers are huge, tiny or not finite
    // Of the call that is being written:
    MethodId method;
    const char *id;
    const Sprites *object; // or NULL
    size_t rows;
    size_t elements;   // the links or triangles that its arrays are for
    bool same_columns; // it must send those that the object has
    bool keyed;        // the object has a key, or is to have one
    const Key *sent[MOST_KEYS_SENT];
    size_t sent_count;
} Generator;

// A message's bytes in one block.
static uint8_t *joined(const MsgpackWriter *message) {
    uint8_t *bytes = mem_alloc(message->size), *end = bytes;
    for (size_t i = 0; bytes && i <= 2 * message->attachments.count; i++) {
        Text piece = writer_piece(message, i);
        memcpy(end, piece.data, piece.size);
        end += piece.size;
    }
    return bytes;
}

static double uniform(Generator *random, double low, double high) {
    return low + (high - low) * erand48(random->seed);
}

static size_t below(Generator *random, size_t end) {
    return (size_t)uniform(random, 0, (double)end);
}

static bool chance(Generator *random, double odds) {
    return uniform(random, 0, 1) < odds;
}

#define ONE_OF(random, ...)                                                                        \
    ((const char *[]){__VA_ARGS__}[below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))])

static bool is_named(const Key *key, const char *name) {
    return !strcmp(key->name, name);
}

// Objects lie between -1 and 3. The first line that fits a key counts.
static const struct {
    const char *method, *key; // a NULL method is any
    double low, high;
} RANGES[] = {
    {"camera", "position", 2.5, 6}, {"camera", "target", 0, 2},
    {"camera", "fov", 30, 80},      {"camera", "height", 3, 7},
    {NULL, "size", 0.1, 1.2},       {NULL, "size_px", 1, 9},
    {NULL, "opacity", 0.2, 1},      {NULL, "lifetime", 0.2, 2},
    {NULL, "duration", 0, 2},       {NULL, "capacity", 2, 14},
    {NULL, "trail", 0, 5},          {NULL, "scale", 0.4, 1.5},
    {NULL, "drift", -0.5, 0.5},     {NULL, "acceleration", -0.3, 0.3},
    {NULL, "corner", 0.1, 0.9},     {NULL, "anchor", 0, 1},
    {NULL, "repeat", 1, 2},
};

static double random_number(Generator *random, const Key *key) {
    static const double EXTREMES[] = {DBL_MAX, -DBL_MAX, 1e300, 1e-320, 0, -0.0, NAN, INFINITY};
    if (random->extreme && chance(random, 0.2))
        return EXTREMES[below(random, COUNT_OF(EXTREMES) - (chance(random, 0.9) ? 2 : 0))];
    bool ranged = key->low != 0 || key->high != 0;
    double low = ranged ? fmax(key->low, -3) : key->positive ? 0.5 : -1;
    double high = fmin(ranged ? key->high : 3, 3);
    for (size_t i = 0; key->name && i < COUNT_OF(RANGES); i++)
        if (is_named(key, RANGES[i].key) &&
            (!RANGES[i].method || !strcmp(RANGES[i].method, METHODS[random->method].name))) {
            low = RANGES[i].low;
            high = RANGES[i].high;
            break;
        }
    double number = uniform(random, low, high + key->whole * 0.999);
    return key->whole ? floor(number) : number;
}

// Without a key, they are row numbers below `end`.
static void write_random_rows(MsgpackWriter *writer, Generator *random, const Key *key, size_t rows,
                              size_t width, size_t end) {
    bool single = chance(random, 0.5);
    void *data = mem_alloc(rows * width * sizeof(double));
    for (size_t i = 0; i < rows * width; i++) {
        double number = key ? random_number(random, key) : (double)below(random, end);
        if (single && fabs(number) > FLT_MAX)
            number *= INFINITY;
        if (single)
            ((float *)data)[i] = (float)number;
        else
            ((double *)data)[i] = number;
    }
    write_typed(writer, single ? "f4" : "f8", rows, width, data);
    mem_release(data);
}

static void write_random_texts(MsgpackWriter *writer, Generator *random, size_t count) {
    size_t distinct = chance(random, 0.5) ? 4 : 100 * count;
    write_array(writer, count);
    for (size_t i = 0; i < count; i++) {
        char text[24];
        snprintf(text, sizeof text, "%zu", below(random, distinct));
        write_string(writer, text);
    }
}

// The object's column "k", or NULL if it has no rows of that.
static const DataColumn *present_keys(const Generator *random) {
    const Sprites *object = random->method == METHOD_CREATE ? NULL : random->object;
    return object && object->count
               ? sprites_data_column(object, sprites_find_data(object, text_of("k")))
               : NULL;
}

// They are distinct. Each is one of the object's, in another order, at these odds.
static void write_random_keys(MsgpackWriter *writer, Generator *random, double known) {
    const DataColumn *column = present_keys(random);
    size_t count = column ? random->object->count : 0, start = below(random, count);
    bool texts = column ? column->texts != NULL : chance(random, 0.3),
         reversed = chance(random, 0.5);
    int64_t first = (int64_t)below(random, 1 << 30) << below(random, 2) * 30;
    write_array(writer, random->rows);
    for (size_t i = 0; i < random->rows; i++) {
        char text[24];
        snprintf(text, sizeof text, "%" PRId64, first + (int64_t)i);
        if (i < count && chance(random, known))
            write_data_value(writer, column, (start + (reversed ? count - i : i)) % count);
        else if (texts)
            write_string(writer, text);
        else
            write_int(writer, first + (int64_t)i);
    }
}

// A column keeps to one kind: "t" holds texts, "n" integers, "q" any numbers and "k" keys.
static void write_random_datum(MsgpackWriter *writer, Generator *random, char name) {
    if (name == 'k') {
        write_random_keys(writer, random,
                          random->method == METHOD_APPEND ? 0.02
                          : random->same_columns          ? 0.7
                                                          : 1);
    } else if (name == 't' && chance(random, 0.5)) {
        write_map(writer, 2);
        write_random_rows(write_key(writer, "codes"), random, NULL, random->rows, 1, 3);
        write_random_texts(write_key(writer, "names"), random, 5);
    } else if (name == 't') {
        write_random_texts(writer, random, random->rows);
    } else if (name == 'q' && chance(random, 0.2)) {
        write_map(writer, 1);
        write_random_rows(write_key(writer, "times"), random, &(Key){0}, random->rows, 1, 0);
    } else if (name == 'q' && chance(random, 0.7)) {
        write_random_rows(writer, random, &(Key){0}, random->rows, 1, 0);
    } else {
        int64_t base = chance(random, 0.5) ? 0 : INT64_MAX - 9;
        if (chance(random, 0.3)) {
            write_map(writer, 2);
            write_array(write_key(writer, "missing"), random->rows);
            for (size_t i = 0; i < random->rows; i++)
                write_bool(writer, chance(random, 0.3));
            write_key(writer, "integers");
        }
        write_array(writer, random->rows);
        for (size_t i = 0; i < random->rows; i++)
            write_int(writer, base + (int64_t)below(random, 4));
    }
}

static void write_random_data(MsgpackWriter *writer, Generator *random) {
    OpenMap data = map_open(writer, NULL);
    for (const char *name = "qtnk"; *name; name++)
        if (random->same_columns ? sprites_find_data(random->object, (Text){name, 1})
                                 : (random->keyed && *name == 'k') || chance(random, 0.8))
            write_random_datum(map_add_named(data, (Text){name, 1}), random, *name);
}

static void write_random_pixels(MsgpackWriter *writer, Generator *random) {
    enum { SIDE = 6 };
    const size_t size = (size_t)SIDE * SIDE * 4;
    uint8_t *pixels = mem_alloc(size);
    int least_alpha = chance(random, 0.5) ? 0 : 128;
    for (size_t i = 0; i < size; i++) {
        double drawn = uniform(random, -50, 300);
        pixels[i] = (uint8_t)CLAMP(drawn, i % 4 == 3 ? least_alpha : 0, 255);
    }
    write_map(writer, 3);
    write_string(write_key(writer, "dtype"), "u1");
    write_numbers(write_key(writer, "shape"), (double[]){SIDE, SIDE, 4}, 3);
    write_block(write_key(writer, "data"), pixels, size);
    mem_release(pixels);
}

// A TGA file of 6 by 6 pixels.
static void write_random_image(MsgpackWriter *writer, Generator *random) {
    enum { HEADER = 18, SIZE = HEADER + 6 * 6 * 3 };
    uint8_t *file = mem_alloc(SIZE);
    memcpy(file, (uint8_t[HEADER]){[2] = 2, [12] = 6, [14] = 6, [16] = 24}, HEADER);
    for (size_t i = HEADER; i < SIZE; i++)
        file[i] = (uint8_t)below(random, 256);
    write_block(writer, file, SIZE);
    mem_release(file);
}

static void write_random_map(MsgpackWriter *writer, Generator *random, const Key *keys);

// For the keys whose values must fit the scene. False for any other.
static bool write_fitting(MsgpackWriter *writer, Generator *random, const Key *key) {
    const Key *edit = METHODS[random->method].edits ? METHODS[random->method].keys : NULL;
    size_t count =
        random->object && random->method != METHOD_CREATE ? random->object->count : random->rows;
    if (is_named(key, "id") || (is_named(key, "legend") && chance(random, 0.5)) ||
        is_named(key, "prefix")) {
        write_string(writer, random->id);
    } else if (is_named(key, "texture") || is_named(key, "mesh") || is_named(key, "control") ||
               (random->method == METHOD_SAMPLES && is_named(key, "name"))) {
        write_string(writer, ONE_OF(random, "a", "b"));
    } else if (random->method == METHOD_MESH && is_named(key, "vertices")) {
        write_random_rows(writer, random, &(Key){.low = -1, .high = 1}, 5, 3, 0);
    } else if (random->method == METHOD_MESH && is_named(key, "triangles")) {
        write_random_rows(writer, random, NULL, 1 + below(random, 6), 3, 5);
    } else if (key == &METHODS[METHOD_STEP].keys[STEP_VALUES]) {
        OpenMap values = map_open(writer, NULL);
        for (const char *name = "ab"; *name; name++)
            if (chance(random, 0.7))
                write_number(map_add_named(values, (Text){name, 1}),
                             chance(random, 0.1) ? NAN : random_number(random, key));
    } else if (random->method == METHOD_SAMPLES && is_named(key, "steps")) {
        encode(writer, ONE_OF(random, "[0 1 2]", "[1 4 9]"));
    } else if (random->method == METHOD_SAMPLES && is_named(key, "values")) {
        write_random_rows(writer, random, key, 3, 1, 0);
    } else if (is_named(key, "color_by")) {
        write_string(writer, ONE_OF(random, "q", "t", "n"));
    } else if (is_named(key, "indices") || is_named(key, "order")) {
        write_random_rows(writer, random, NULL, random->rows, 1, count);
    } else if (key == &STYLE_KEYS[STYLE_KEY]) {
        write_string(writer, "k");
    } else if (is_named(key, "keys")) {
        write_random_keys(writer, random, 1);
    } else if (key == &METHODS[METHOD_CONTROL].keys[CONTROL_VALUE] && chance(random, 0.5)) {
        write_number(writer, uniform(random, 0, 1));
    } else if (is_named(key, "key") && key->type == KEY_ANY && present_keys(random)) {
        write_data_value(writer, present_keys(random), below(random, count));
    } else if (is_named(key, "pairs") && chance(random, 0.7)) {
        write_random_rows(writer, random, NULL, random->elements = below(random, 4), 2, count);
    } else if (is_named(key, "triangles")) {
        write_random_rows(writer, random, NULL, random->elements = below(random, 6), 3, count);
    } else if (key == &LINKS_KEYS[LINKS_VALUE] || key == &FACES_KEYS[FACES_VALUE] ||
               (key > &LINKS_KEYS[LINKS_VALUE] && key <= &LINKS_KEYS[LINKS_SIZE_PX])) {
        if (key->type == KEY_PER_ROW && chance(random, 0.6))
            write_number(writer, random_number(random, key));
        else
            write_random_rows(writer, random, key, random->elements, 1, 0);
    } else if (is_named(key, "offset") && random->method == METHOD_UPDATE) {
        write_int(writer, (int64_t)below(random, count));
    } else if (is_named(key, "image")) {
        write_random_image(writer, random);
    } else if (is_named(key, "rect")) {
        encode(writer, ONE_OF(random, "[-2 -2 6 6]", "[-1 0 5 3]"));
    } else if (is_named(key, "clip")) {
        encode(writer, ONE_OF(random, "[[1 0 0 2]]", "[[0 -1 0 0.5] [1 1 1 5]]"));
    } else if (edit && key == &edit[EDIT_DATA]) {
        write_random_data(writer, random);
    } else {
        return false;
    }
    return true;
}

static void write_random_choice(MsgpackWriter *writer, Generator *random, const Key *key) {
    size_t count = 0;
    while (key->choices[count])
        count++;
    write_string(writer, key->choices[below(random, count)]);
}

static void write_random_array(MsgpackWriter *writer, Generator *random, const Key *key) {
    bool column = key >= SPRITES_KEYS && key < SPRITES_KEYS + SPRITES_COUNT;
    bool per_row = METHODS[random->method].edits && !is_named(key, "sequence") &&
                   !is_named(key, "colormap") && !is_named(key, "marks");
    size_t rows = per_row ? random->rows : is_named(key, "vectors") ? 3 : 1 + below(random, 3);
    size_t drawn = key->least + below(random, key->most - key->least + 1U), width = MAX(1, drawn);
    if (column && random->same_columns && !strncmp(key->name, "size", 4))
        width = random->object->widths[COLUMN_SIZE];
    if (key == &METHODS[METHOD_TEXTURE].keys[TEXTURE_VALUES])
        rows = width = 6;
    if (key->type == KEY_COLORS || key->type == KEY_COLORMAP)
        write_random_rows(writer, random, &(Key){.high = 1}, rows, 3 + below(random, 2), 0);
    else
        write_random_rows(writer, random, key->type == KEY_FLAGS ? NULL : key, rows, width, 2);
}

static void write_random_value(MsgpackWriter *writer, Generator *random, const Key *key) {
    if (write_fitting(writer, random, key))
        return;
    size_t count =
        key->type == KEY_COLOR ? 4 : key->least + below(random, key->most - key->least + 1U);
    switch (key->type) {
    case KEY_BOOL:
    case KEY_FLAG:
        write_bool(writer, chance(random, 0.7));
        break;
    case KEY_COLOR:
    case KEY_VECTOR:
        write_array(writer, count);
        while (count--)
            write_number(writer, key->type == KEY_COLOR ? uniform(random, 0.3, 1)
                                                        : random_number(random, key));
        break;
    case KEY_BOX:
        encode(writer, ONE_OF(random, "[[-1 -2] [3 2]]", "[[0 0 0] [1 2 3]]"));
        break;
    case KEY_CHOICES:
        write_array(writer, 1);
        write_random_choice(writer, random, key);
        break;
    case KEY_CHOICE:
    case KEY_SWITCH:
        write_random_choice(writer, random, key);
        break;
    case KEY_COLORMAP:
        if (chance(random, 0.3)) {
            write_map(writer, 2);
            write_color(write_key(writer, COLORMAP_KEYS[1 + below(random, 3)].name),
                        0xff000000U | (uint32_t)below(random, 1 << 24));
            write_random_array(write_key(writer, "colors"), random, key);
            break;
        }
        (chance(random, 0.5) ? write_random_choice : write_random_array)(writer, random, key);
        break;
    case KEY_PER_ROW:
        if (chance(random, 0.5))
            write_random_array(writer, random, key);
        else
            write_number(writer, random_number(random, key));
        break;
    case KEY_NUMBER:
    case KEY_ANY:
        write_number(writer, random_number(random, key));
        break;
    case KEY_ID:
    case KEY_TEXT:
    case KEY_BYTES:
        write_string(writer, ONE_OF(random, "x", "two\nlines"));
        break;
    case KEY_IDS:
        encode(writer, ONE_OF(random, "['a']", "['b' 'a']", "'b'", "[]"));
        break;
    case KEY_ROWS:
    case KEY_FLAGS:
    case KEY_COLORS:
        write_random_array(writer, random, key);
        break;
    case KEY_PAIRS:
        write_string(writer, "strip");
        break;
    case KEY_PIXELS:
        write_random_pixels(writer, random);
        break;
    case KEY_MAPS:
        write_array(writer, 1);
        write_random_map(writer, random, key->keys);
        break;
    case KEY_NAMED:
        write_map(writer, 1);
        write_random_map(write_key(writer, ONE_OF(random, "q", "t", "n")), random, key->keys);
        break;
    case KEY_MAP:
        write_random_map(writer, random, key->keys);
        break;
    case KEY_TEXTS:
        write_random_texts(writer, random, random->rows);
        break;
    case KEY_LIST:
    case KEY_VALUES:
        encode(writer, ONE_OF(random, "['1' '3' 'x']", "[1 2]"));
        break;
    }
}

// Keys that say how a call is carried, and leave nothing of their own in the scene.
static bool is_transport(const Key *key) {
    return is_named(key, "part");
}

static double odds_of(const Generator *random, const Key *keys, const Key *key, size_t key_count) {
    const Sprites *object = random->object;
    if (keys == SPRITES_KEYS && random->same_columns) {
        Column column = key - keys == SPRITES_SIZE_PX ? COLUMN_SIZE : (Column)(key - keys);
        return sprites_has(object, column) && is_named(key, column_key(object, column));
    }
    // An `animate` of other rows than all must say which.
    if (random->method == METHOD_ANIMATE && object && random->rows != object->count &&
        is_named(key, random->keyed ? "keys" : "indices"))
        return 1;
    if (keys == SPRITES_KEYS && key == &keys[COLUMN_POSITION])
        return random->method == METHOD_UPDATE ? 0.5 : 1;
    if (is_named(key, "pairs") || is_named(key, "triangles"))
        return 0.75;
    if (is_named(key, "image"))
        return 0.3;
    if (key == &METHODS[METHOD_CAMERA].keys[CAMERA_STRETCH])
        return random->sent_count && is_named(random->sent[random->sent_count - 1], "rect") ? 0.6
                                                                                            : 0.05;
    if ((random->method == METHOD_STEP || random->method == METHOD_SAMPLES) &&
        (is_named(key, "values") || is_named(key, "steps")))
        return 0.8;
    if (key->type == KEY_PIXELS || key == &METHODS[METHOD_TEXTURE].keys[TEXTURE_VALUES]) {
        const Key *last = random->sent_count ? random->sent[random->sent_count - 1] : keys;
        return last == &keys[TEXTURE_IMAGE] || last == &keys[TEXTURE_PIXELS] ? 0
               : key->type == KEY_PIXELS                                     ? 0.6
                                                                             : 1;
    }
    if (key->required || (random->same_columns && keys == METHODS[random->method].keys &&
                          (is_named(key, "sprites") || is_named(key, "data"))))
        return 1;
    if (is_named(key, "style") && random->method == METHOD_CREATE)
        return 0.95;
    if (key == &STYLE_KEYS[STYLE_KEY])
        return random->method == METHOD_CREATE ? random->keyed : 0.03;
    if (is_named(key, "keys") || is_named(key, "key"))
        return !random->keyed ? 0.01 : METHODS[random->method].edits ? 0.25 : 0.7;
    if (random->keyed && (is_named(key, "data") || is_named(key, "follow")))
        return random->method == METHOD_CREATE && keys == METHODS[METHOD_CREATE].keys ? 1 : 0.7;
    if (random->keyed && (is_named(key, "indices") || is_named(key, "offset")))
        return 0.1;
    // A text hides most other keys, and these tell one sprite from another.
    if (is_named(key, "text"))
        return 0.04;
    if (key == &STYLE_KEYS[STYLE_MESH])
        return 0.2;
    if (keys == STYLE_KEYS && (is_named(key, "color") || is_named(key, "color_by") ||
                               is_named(key, "shape") || is_named(key, "blend")))
        return 0.25;
    if (is_named(key, "style") || is_named(key, "data") || is_named(key, "type") ||
        (random->method == METHOD_REMOVE && (is_named(key, "id") || is_named(key, "indices"))))
        return 0.6;
    // These give an object a past.
    if (keys == STYLE_KEYS &&
        (is_named(key, "trail") || is_named(key, "capacity") || is_named(key, "texture") ||
         is_named(key, "fps") || is_named(key, "lifetime")))
        return 0.25;
    return fmin(0.35, 2.5 / (double)key_count);
}

static void write_random_map(MsgpackWriter *writer, Generator *random, const Key *keys) {
    OpenMap map = map_open(writer, keys);
    size_t count = 0;
    if (keys == LINKS_KEYS || keys == FACES_KEYS)
        random->elements =
            random->object && random->method != METHOD_CREATE
                ? elements_count(sprites_elements(random->object,
                                                  keys == LINKS_KEYS ? TABLE_LINKS : TABLE_FACES))
                : 0;
    for (const Key *key = keys; key->name; key++)
        count += *key->name != 0;
    // Most of a `remove`'s keys are refused in company.
    const bool alone = keys == METHODS[METHOD_REMOVE].keys && chance(random, 0.4);
    const Key *only = alone ? keys + below(random, count) : NULL;
    for (const Key *key = keys; key->name; key++) {
        double odds = only ? key == only : odds_of(random, keys, key, count);
        if (!*key->name || is_transport(key) || !chance(random, odds))
            continue;
        map_add(map, (int)(key - keys));
        if (odds < 1 && chance(random, 0.05)) {
            write_nil(writer);
            continue;
        }
        CHECK(random->sent_count < MOST_KEYS_SENT);
        random->sent[random->sent_count++] = key;
        write_random_value(writer, random, key);
    }
}

// Whether it leaves something in a scene. A batch only carries other calls.
static bool is_generated(MethodId method) {
    return METHODS[method].changes && method != METHOD_BATCH && method != METHOD_TIMELINE;
}

static MethodId random_method(Generator *random) {
    static const MethodId COMMON[] = {METHOD_CREATE, METHOD_UPDATE,  METHOD_UPDATE, METHOD_UPDATE,
                                      METHOD_APPEND, METHOD_ANIMATE, METHOD_STEP};
    MethodId method = COMMON[below(random, COUNT_OF(COMMON))];
    if (chance(random, 0.35))
        do
            method = (MethodId)below(random, METHOD_COUNT);
        while (!is_generated(method) || (method == METHOD_CLEAR && chance(random, 0.8)));
    return method;
}

// Writes one message, and lists the keys to which it gives values in `sent`.
static void write_random_call(MsgpackWriter *writer, Generator *random, const Scene *scene,
                              MethodId method, const char *id) {
    random->method = method;
    random->id = id;
    const Node *node = scene_find(scene, text_of(random->id));
    if (!node && METHODS[random->method].edits)
        random->method = METHOD_CREATE;
    random->object = node ? node->sprites : NULL;
    random->rows = chance(random, 0.5) ? below(random, 5) : random->large;
    random->same_columns = false;
    if (random->method == METHOD_REMOVE)
        random->rows = below(random, 3);
    else if (node && random->method != METHOD_CREATE && METHODS[random->method].edits) {
        random->same_columns = random->method == METHOD_APPEND ||
                               (random->method == METHOD_UPDATE && chance(random, 0.4));
        bool few =
            random->same_columns || (random->method == METHOD_ANIMATE && chance(random, 0.5));
        random->rows = few ? below(random, 5) : node->sprites->count;
    }
    random->keyed =
        random->method == METHOD_CREATE ? chance(random, 0.4) : node && node->sprites->style.key;
    random->sent_count = 0;
    write_notification_head(writer, METHODS[random->method].name);
    write_random_map(writer, random, METHODS[random->method].keys);
}
