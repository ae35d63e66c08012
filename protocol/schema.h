// How a method's keys are described, and what decoding them gives.
#pragma once

#include "protocol/array.h"

typedef enum KeyType {
    KEY_BOOL,     // number[0] is 0 or 1
    KEY_NUMBER,   // number[0]
    KEY_VECTOR,   // `count` numbers, from `least` to `most`; a lone number serves where least is 1
    KEY_COLOR,    // 4 numbers from 0 to 1
    KEY_BOX,      // 6 numbers: the least corner, then the greatest
    KEY_CHOICE,   // number[0] is an index into `choices`
    KEY_CHOICES,  // number[0] has a bit for each choice named
    KEY_ID,       // text
    KEY_TEXT,     // text: UTF-8 of at most `most` bytes; a number gives its decimal form
    KEY_BYTES,    // text: any bytes
    KEY_ROWS,     // array, with `least` to `most` numbers a row
    KEY_COLORS,   // array, with 3 or 4 numbers a row
    KEY_PIXELS,   // array: u1 [h, w, 3 or 4]
    KEY_COLORMAP, // as KEY_CHOICE when `count` is 1, else as KEY_COLORS
    KEY_MAP,      // keys
    KEY_LIST,     // list: a plain array, left as it came
} KeyType;

typedef struct Key {
    const char *name; // NULL ends a table; "" holds the place of a key that this table lacks
    KeyType type;
    bool required;
    bool whole;    // its numbers are integers
    bool positive; // its numbers are above 0
    bool capped;   // a number above `high` passes a limit, rather than being a mistake
    uint16_t least, most;
    double low, high; // the range of its numbers, unless both are 0
    const char *const *choices;
    const struct Key *keys;
    int fallback_count; // the default, when it is numbers
    double fallback[4];
} Key;

typedef enum ArgState { ARG_ABSENT, ARG_NIL, ARG_GIVEN } ArgState;

// One decoded key. Args lie in an array, in the order of their table. An absent or nil one holds
// its default; a nil map holds every key as nil, and an absent one is NULL.
typedef struct Arg {
    ArgState state;
    int count;
    union {
        double number[6];
        Text text;
        Array array;
        const struct Arg *keys;
        msgpack_object_array list;
    };
    const void *prepared; // what the server made of it ahead of applying the call
} Arg;

static inline bool arg_given(const Arg *arg) {
    return arg->state == ARG_GIVEN;
}

// Given or nil: the call changes it.
static inline bool arg_sent(const Arg *arg) {
    return arg->state != ARG_ABSENT;
}

static inline int arg_int(const Arg *arg) {
    return (int)arg->number[0];
}

// Decodes a map against a table; a NULL map is an empty one. The result points into the message
// and the arena.
Arg *schema_decode(const Key *keys, const msgpack_object *map, Arena *arena, Error *error);
// A key's default, as a nil would give it.
Arg schema_default(const Key *key);

// Finds the name that a mistyped one most likely means. Zeroed but for `typed`, it has none yet.
typedef struct Guess {
    Text typed;
    size_t distance;
    char hint[64]; // "; did you mean ...?" or empty
} Guess;

void guess_offer(Guess *guess, const char *name);
