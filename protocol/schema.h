// How a method's keys are described, and what decoding them gives.
#pragma once

#include "protocol/number_array.h"

// clang-format off
#define KEY_TYPES(X) \
    X(BOOL)     /* number[0] is 0 or 1 */ \
    X(FLAG)     /* the same, and it may be sent as that number */ \
    X(NUMBER)   /* number[0] */ \
    X(VECTOR)   /* `count` numbers, `least` to `most`; a lone one serves if least is 1 */ \
    X(COLOR)    /* 4 numbers from 0 to 1 */ \
    X(BOX)      /* 6 numbers: the least corner, then the greatest */ \
    X(CHOICE)   /* number[0] is an index into `choices` */ \
    X(SWITCH)   /* the same, where false and true stand for the first two */ \
    X(CHOICES)  /* number[0] has a bit for each choice named */ \
    X(ID)       /* text */ \
    X(IDS)      /* `count` entries, at most `most`, each with a name; a lone id serves */ \
    X(TEXT)     /* text: UTF-8 of at most `most` bytes; a number gives its decimal form */ \
    X(BYTES)    /* text: any bytes */ \
    X(ROWS)     /* array, with `least` to `most` numbers a row */ \
    X(PER_ROW)  /* array, with a number a row; or number[0] for all, and then `count` is 1 */ \
    X(FLAGS)    /* array, with a number or a boolean a row */ \
    X(PAIRS)    /* array, with 2 numbers a row; or "strip", and then `count` is 1 */ \
    X(COLORS)   /* array, with 3 or 4 numbers a row */ \
    X(PIXELS)   /* array: u1 [h, w, 3 or 4] */ \
    X(COLORMAP) /* by `count`, a ColormapForm: as KEY_COLORS, KEY_CHOICE or KEY_MAP */ \
    X(MAP)      /* keys */ \
    X(MAPS)     /* `count` entries with no names, at most `most`, each a map of `keys` */ \
    X(NAMED)    /* `count` entries: any names, each with a map of `keys`, or else a `value` */ \
    X(LIST)     /* list: a plain array, left as it came */ \
    X(TEXTS)    /* value: a list of texts, or {codes, names}, left as it came */ \
    X(VALUES)   /* value: numbers or texts, left as it came */ \
    X(ANY)      /* value, left as it came */

#define AS_KEY_TYPE(name) KEY_##name,
typedef enum KeyType { KEY_TYPES(AS_KEY_TYPE) } KeyType;
// clang-format on

typedef enum ColormapForm { COLORMAP_AS_LIST, COLORMAP_AS_NAME, COLORMAP_AS_MAP } ColormapForm;

typedef struct Key {
    const char *name; // NULL ends a table; "" holds the place of a key that this table lacks
    KeyType type;
    bool required;
    bool whole;    // its numbers are integers
    bool finite;   // its rows hold no NaN or infinity
    bool not_zero; // it is a vector with a length
    bool positive; // its numbers are above 0
    bool capped; // a number above `high`, or a text above `most`, passes a limit, rather than being
                 // a mistake
    uint16_t least, most;
    double low, high; // the range of its numbers, unless both are 0
    double absent_z;  // of a vector of 2 numbers; a box in 2D reaches this far either way
    const char *const *choices;
    int sparse;     // for a map whose absent keys need no defaults: how many keys it has
    unsigned among; // a bit for each of the choices that it takes; 0 for all
    const struct Key *keys;
    int fallback_count; // the default, when it is numbers
    double fallback[4];
} Key;

// Of a colormap that is a map: its colours, and then those of NaN, and of values out of range.
extern const Key COLORMAP_KEYS[];

typedef enum ArgState { ARG_ABSENT, ARG_NIL, ARG_GIVEN } ArgState;

// One decoded key. Args lie in an array, in the order of their table. An absent or nil one holds
// its default, unless it is absent from a sparse map; a nil map holds every key as nil, and an
// absent one is NULL.
typedef struct Arg {
    ArgState state;
    int count;
    union {
        double number[6];
        Text text;
        Array array;
        struct {
            const struct Arg *keys;
            uint64_t sent; // a bit for each of them
        };
        struct NamedArg *entries;
        const msgpack_object *value;
        msgpack_object_array list;
    };
    const void *prepared; // what the server made of it ahead of applying the call
} Arg;

typedef struct NamedArg {
    Text name;
    Arg arg;
} NamedArg;

static inline bool key_offers(const Key *key, int choice) {
    return *key->choices[choice] && (!key->among || key->among >> choice & 1);
}

// Takes the first key out of a map's `sent`.
static inline int next_key(uint64_t *keys) {
    int key = __builtin_ctzll(*keys);
    *keys &= *keys - 1;
    return key;
}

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

// Finds the name that a mistyped one most likely means. Zeroed but for `typed`, it has none yet.
typedef struct Guess {
    Text typed;
    size_t distance;
    char hint[64]; // "; did you mean ...?" or empty
} Guess;

void guess_offer(Guess *guess, const char *name);
