// The `history` of a `create`: what the calls before it would have left in the object.
#pragma once

#include "server/methods/handlers.h"

// The arrays and lists of a `history`, which may come in parts. It is reference-counted, and is
// what prepare_history() leaves in the map's `prepared`.
typedef struct History History;

// Adds those of the next part, which may be NULL, to `*joined`, which begins as NULL. False when
// memory runs out.
bool history_extend(History **joined, const History *part);
// Whether an early part may hold it.
bool history_has_only_rows(const Arg *history);
// For a new object that has all else.
bool txn_set_history(Transaction *txn, const Arg *history);
// The part of that which starts the tweens, once the columns are in place. It takes the keys.
bool txn_set_animations(Transaction *txn, const Arg *history);

enum { HISTORY_COLUMN_COUNT = COLUMN_COUNT - COLUMN_PUBLIC_COUNT };

static inline Column history_column(int key) {
    return (Column)(COLUMN_PUBLIC_COUNT + key);
}

// Whether the key holds the times from which rates count. Those default to the rows' births.
static inline bool history_key_follows_birth(int key) {
    return key == HISTORY_FRAME_TIME || key == HISTORY_POSITION_TIME ||
           key == HISTORY_ROTATION_TIME;
}

static inline const Key *history_key(int key) {
    return &METHODS[METHOD_CREATE].keys[EDIT_HISTORY].keys[key];
}

// The keys of `style` and `transform` that have a tween. A size is under either of its names.
typedef struct TweenedKey {
    TweenKey tween;
    int map; // ANIMATION_STYLE or ANIMATION_TRANSFORM
    int key;
    int width; // how many numbers it has; 0 for a size
} TweenedKey;

enum { TWEENED_KEY_COUNT = TWEEN_COUNT - ROW_TWEEN_COUNT + 1 };
extern const TweenedKey TWEENED_KEYS[TWEENED_KEY_COUNT];
