// The columns of an object.
//
//   X(enumerator, name, width, fallback, rule...)
//
// `width` is how many numbers a row is held as, or AS_SENT. `fallback` is the style key that stands
// in for a column that is absent; without one, its rows are 0.
#pragma once

#include "base/keys/scene_keys.h"

enum { AS_SENT = 0, NO_FALLBACK = -1 };

// clang-format off
#define COLUMN_TABLE(X) \
    X(COLUMN_POSITION, "position", 3, NO_FALLBACK, ROWS(2, 3)) \
    X(COLUMN_SIZE, "size", AS_SENT, NO_FALLBACK, ROWS(1, 3)) \
    X(COLUMN_COLOR, "color", 1, NO_FALLBACK, A(COLORS)) \
    X(COLUMN_ROTATION, "rotation", 1, STYLE_ROTATION, ROWS(1, 1)) \
    X(COLUMN_SPIN, "spin", 1, STYLE_SPIN, ROWS(1, 1)) \
    X(COLUMN_FRAME, "frame", 1, STYLE_FRAME, ROWS(1, 1)) \
    X(COLUMN_LIFETIME, "lifetime", 1, STYLE_LIFETIME, ROWS(1, 1)) \
    X(COLUMN_VALUE, "value", 1, NO_FALLBACK, ROWS(1, 1)) \
    X(COLUMN_DRIFT, "drift", 3, NO_FALLBACK, ROWS(2, 3)) \
    X(COLUMN_DIRECTION, "direction", 3, STYLE_DIRECTION, ROWS(2, 3)) \
    X(COLUMN_ORIENTATION, "orientation", 4, STYLE_ORIENTATION, ROWS(4, 4)) \
    X(COLUMN_OPACITY, "opacity", 1, STYLE_OPACITY, ROWS(1, 1)) \
    X(COLUMN_MIRROR_X, "mirror_x", 1, STYLE_MIRROR_X, A(FLAGS)) \
    X(COLUMN_MIRROR_Y, "mirror_y", 1, STYLE_MIRROR_Y, A(FLAGS)) \
    X(COLUMN_WEIGHT, "weight", 1, STYLE_WEIGHT, ROWS(1, 1)) \
    X(COLUMN_TEXT, "text", 1, NO_FALLBACK, A(TEXTS)) /* held as codes into Sprites.texts */

// The server's own columns, which hold each row's state of motion: X(enumerator, width).
#define MOTION_TABLE(X) \
    X(COLUMN_BORN, 1) \
    X(COLUMN_FRAMED, 1) /* when its frame, or the rate, was set */ \
    X(COLUMN_PLAYED, 1) /* the frames that earlier rates had added by then; if shared, 0 */ \
    X(COLUMN_MOVED, 1)  /* when its position held */ \
    X(COLUMN_GAINED, 3) /* the speed that it had gained by then from earlier accelerations */ \
    X(COLUMN_TURNED, 1) /* when its spin began */ \
    X(COLUMN_TURN, 1)   /* the angle that earlier spins had added by then */

// The columns that `animate` takes: X(enumerator without its prefix, name).
#define TWEENED_COLUMNS(X) \
    X(POSITION, "position") X(SIZE, "size") X(COLOR, "color") X(OPACITY, "opacity") \
    X(ROTATION, "rotation")
// For each of those, in their order: where a tween takes a row, and when. See row_tweens.h.
#define TWEEN_TABLE(X) \
    X(COLUMN_POSITION_TARGET, 3) X(COLUMN_SIZE_TARGET, AS_SENT) X(COLUMN_COLOR_TARGET, 1) \
    X(COLUMN_OPACITY_TARGET, 1) X(COLUMN_ROTATION_TARGET, 1) \
    X(COLUMN_POSITION_TIMER, 3) X(COLUMN_SIZE_TIMER, 3) X(COLUMN_COLOR_TIMER, 3) \
    X(COLUMN_OPACITY_TIMER, 3) X(COLUMN_ROTATION_TIMER, 3)

#define AS_ONE_MORE(...) +1 // NOLINT(bugprone-macro-parentheses)

// An object's `data` columns are numbered on from COLUMN_COUNT.
typedef enum Column {
    COLUMN_TABLE(AS_ID)
    MOTION_TABLE(AS_ID)
    TWEEN_TABLE(AS_ID)
    COLUMN_COUNT,
    COLUMN_PUBLIC_COUNT = 0 COLUMN_TABLE(AS_ONE_MORE),
    COLUMN_MOTION_COUNT = 0 MOTION_TABLE(AS_ONE_MORE),
} Column;
// clang-format on

// The keys of `sprites` are the public columns, and a second name for the sizes.
enum { SPRITES_SIZE_PX = COLUMN_PUBLIC_COUNT, SPRITES_COUNT };
