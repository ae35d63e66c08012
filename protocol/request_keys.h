// The methods that answer or steer, and their keys: X(enumerator, name, rule...). The
// words of a rule are those of schema_macros.h.
#pragma once

#include "base/keys/enums.h"

// clang-format off
#define PICTURE_FORMATS(X) X(PICTURE_PNG, "png") X(PICTURE_JPEG, "jpeg") X(PICTURE_RGBA, "rgba")
// As a KEY_SWITCH, false is the first and true the second.
#define OVERLAYS(X) \
    X(OVERLAID_NONE, "") X(OVERLAID_ALL, "") X(OVERLAID_FIGURE, "figure") X(OVERLAID_HUD, "hud")
#define HIT_SHAPES(X) \
    X(HIT_SHAPE_SPHERE, "sphere") X(HIT_SHAPE_RECT, "rect") X(HIT_SHAPE_PIXELS, "pixels")
#define INPUT_TYPES(X) \
    X(INPUT_IS_MOVE, "move") X(INPUT_IS_DOWN, "down") X(INPUT_IS_UP, "up") \
    X(INPUT_IS_WHEEL, "wheel") X(INPUT_IS_KEY, "key") X(INPUT_IS_KEY_UP, "key_up") \
    X(INPUT_IS_CONTROL, "control") X(INPUT_IS_LEAVE, "leave") X(INPUT_IS_SEEK, "seek") \
    X(INPUT_IS_FIT, "fit") X(INPUT_IS_RESTORE, "restore") X(INPUT_IS_HIDE, "hide") \
    X(INPUT_IS_SHOW, "show") X(INPUT_IS_SEEN, "seen") X(INPUT_IS_JOIN, "join") \
    X(INPUT_IS_LEAD, "lead") X(INPUT_IS_FOLLOW, "follow") X(INPUT_IS_UNFOLLOW, "unfollow") \
    X(INPUT_IS_STEP, "step") X(INPUT_IS_LOOK, "look") X(INPUT_IS_UP_AXIS, "up_axis") \
    X(INPUT_IS_OPEN, "open") X(INPUT_IS_FIND, "find") X(INPUT_IS_TRACK, "track") \
    X(INPUT_IS_UNMARK, "unmark") X(INPUT_IS_CSV, "csv") X(INPUT_IS_CODE, "code")
#define MOUSE_BUTTONS(X) X(MOUSE_LEFT, "left") X(MOUSE_MIDDLE, "middle") X(MOUSE_RIGHT, "right")
#define HELD_KEYS(X) \
    X(HELD_SHIFT, "shift") X(HELD_CTRL, "ctrl") X(HELD_ALT, "alt") X(HELD_SUPER, "super")
#define CONTROL_TYPES(X) \
    X(CONTROL_SLIDER, "slider") X(CONTROL_TOGGLE, "toggle") X(CONTROL_BUTTON, "button") \
    X(CONTROL_CHOICE, "choice")
#define EVENTS(X) \
    X(EVENT_CLICK, "click") X(EVENT_HOVER, "hover") X(EVENT_KEY, "key") X(EVENT_CAMERA, "camera") \
    X(EVENT_ANIMATION_END, "animation_end") X(EVENT_ERROR, "error") X(EVENT_CHANGED, "changed") \
    X(EVENT_CONTROL, "control") X(EVENT_SEEK, "seek") X(EVENT_KEY_UP, "key_up") \
    X(EVENT_DRAG, "drag") X(EVENT_SELECT, "select") X(EVENT_PANEL, "panel")

#define FRAME_SIZE NUMBERS(2, 2), WHOLE, RANGE(1, LIMIT_SIDE), CAPPED
#define FASTEST_PLAY 1024.0
#define PLAY_RATE BETWEEN(1 / FASTEST_PLAY, FASTEST_PLAY)
#define KEPT_STEP INTEGER(0, LAST_STEP)
#define HIT_LIMIT INTEGER(0, INFINITY), DEFAULT(LIMIT_HITS)

// The keys with an underscore are private. For those of `hello`, see
// server/requests/mirrored_client.h. `_command` is what would show this scene again, for a shell.
// `_pixels` is RGBA that replaces the picture under the overlay.
#define HELLO_TABLE(X) \
    X(HELLO_TOKEN, "token", A(BYTES)) \
    X(HELLO_NAME, "name", TEXT(1024)) \
    X(HELLO_REPLACES, "_replaces", INTEGER(1, 0x1p53)) \
    X(HELLO_TIME, "_time", A(NUMBER), TIMES) \
    X(HELLO_STEPS, "_steps", INTEGER(0, LAST_STEP), DEFAULT(0)) \
    X(HELLO_STALE, "_stale", A(BOOL), DEFAULT(0)) \
    X(HELLO_COMMAND, "_command", A(BYTES))
#define OBJECT_LOOK_TABLE(X) \
    X(OBJECT_LOOK_ID, "id", A(ID), REQUIRED) \
    X(OBJECT_LOOK_VISIBLE, "visible", A(BOOL), DEFAULT(1)) \
    X(OBJECT_LOOK_COLOR_BY, "color_by", A(ID)) \
    X(OBJECT_LOOK_COLORMAP, "colormap", CHOICE(COLORMAPS)) \
    X(OBJECT_LOOK_RANGE, "range", NUMBERS(2, 2)) \
    X(OBJECT_LOOK_NORM, "norm", CHOICE(NORMS)) \
    X(OBJECT_LOOK_SCALE, "scale", BETWEEN(1e-3, 1e3), DEFAULT(1)) \
    X(OBJECT_LOOK_WHERE, "where", NAMED(TEST_TABLE))
#define LOOK_TABLE(X) \
    X(LOOK_OBJECTS, "objects", MAPS(OBJECT_LOOK_TABLE, LIMIT_LOOKS)) \
    X(LOOK_CLIP, "clip", ROWS(4, 4), FINITE) \
    X(LOOK_BACKGROUND, "background", A(COLOR))
#define SYNC_TABLE(X) X(SYNC_FRAME, "frame", A(BOOL))
#define SCREENSHOT_TABLE(X) \
    X(SCREENSHOT_SIZE, "size", FRAME_SIZE) \
    X(SCREENSHOT_FORMAT, "format", CHOICE(PICTURE_FORMATS)) \
    X(SCREENSHOT_SUPERSAMPLE, "supersample", INTEGER(1, 4), DEFAULT(1)) \
    X(SCREENSHOT_OVERLAY, "overlay", NAMES(SWITCH, OVERLAYS)) \
    X(SCREENSHOT_DEPTH, "depth", A(BOOL)) \
    X(SCREENSHOT_QUALITY, "quality", INTEGER(1, 100), DEFAULT(85)) \
    X(SCREENSHOT_SCALE, "scale", BETWEEN(1.0 / 64, 64), DEFAULT(1)) \
    X(SCREENSHOT_CAMERA, "camera", MAP(CAMERA_TABLE)) \
    X(SCREENSHOT_FIELD, "field", A(ID)) \
    X(SCREENSHOT_DRAFT, "draft", A(BOOL)) \
    X(SCREENSHOT_GUIDES, "guides", A(BOOL), DEFAULT(1)) \
    X(SCREENSHOT_TICKS, "ticks", A(BOOL), DEFAULT(1)) \
    X(SCREENSHOT_STEP, "step", KEPT_STEP) \
    X(SCREENSHOT_LOOK, "look", MAP(LOOK_TABLE)) \
    X(SCREENSHOT_GEOMETRY, "_geometry", A(BOOL)) \
    X(SCREENSHOT_PIXELS, "_pixels", A(BYTES))
#define PICK_TABLE(X) \
    X(PICK_X, "x", A(NUMBER), REQUIRED) \
    X(PICK_Y, "y", A(NUMBER), REQUIRED) \
    X(PICK_SIZE, "size", FRAME_SIZE) \
    X(PICK_STEP, "step", KEPT_STEP)
#define SPHERE_TABLE(X) \
    X(SPHERE_CENTER, "center", NUMBERS(2, 3), REQUIRED) \
    X(SPHERE_RADIUS, "radius", BETWEEN(0, INFINITY), REQUIRED)
#define RAY_TABLE(X) \
    X(RAY_ORIGIN, "origin", NUMBERS(2, 3), REQUIRED) \
    X(RAY_DIRECTION, "direction", NUMBERS(2, 3), REQUIRED)
#define QUERY_TABLE(X) \
    X(QUERY_SPHERE, "sphere", MAP(SPHERE_TABLE)) \
    X(QUERY_BOX, "box", A(BOX), ABSENT_Z(INFINITY)) \
    X(QUERY_RAY, "ray", MAP(RAY_TABLE)) \
    X(QUERY_RECT, "rect", NUMBERS(4, 4)) \
    X(QUERY_POLYGON, "polygon", ROWS(2, 2), FINITE) \
    X(QUERY_ID, "id", A(ID)) \
    X(QUERY_LIMIT, "limit", HIT_LIMIT) \
    X(QUERY_TYPED, "typed", A(BOOL))
#define COLLIDE_TABLE(X) \
    X(COLLIDE_A, "a", A(ID), REQUIRED) \
    X(COLLIDE_B, "b", A(ID)) \
    X(COLLIDE_SHAPE, "shape", CHOICE(HIT_SHAPES)) \
    X(COLLIDE_FLIP_Y, "flip_y", A(BOOL)) \
    X(COLLIDE_LIMIT, "limit", HIT_LIMIT) \
    X(COLLIDE_TYPED, "typed", A(BOOL))
#define GET_TABLE(X) X(GET_ID, "id", A(ID), REQUIRED) X(GET_STEP, "step", KEPT_STEP)
#define SERIES_TABLE(X) X(SERIES_NAME, "name", A(ID), REQUIRED)
#define LIST_TABLE(X) \
    X(LIST_ID, "id", TEXT(LIMIT_ID)) \
    X(LIST_PREFIX, "prefix", TEXT(LIMIT_ID)) \
    X(LIST_DETAILS, "details", A(BOOL)) \
    X(LIST_SCALE, "_scale", BETWEEN(1.0 / 64, 64), DEFAULT(1)) \
    X(LIST_LEGEND, "_legend", A(BOOL)) \
    X(LIST_VIEWPORT, "_viewport", FRAME_SIZE)
#define SUBSCRIBE_TABLE(X) X(SUBSCRIBE_EVENTS, "events", NAMES(CHOICES, EVENTS), REQUIRED)
#define INPUT_TABLE(X) \
    X(INPUT_TYPE, "type", CHOICE(INPUT_TYPES), REQUIRED) \
    X(INPUT_X, "x", BETWEEN(-1e6, 1e6)) \
    X(INPUT_Y, "y", BETWEEN(-1e6, 1e6)) \
    X(INPUT_BUTTON, "button", CHOICE(MOUSE_BUTTONS)) \
    X(INPUT_DELTA, "delta", A(NUMBER)) \
    X(INPUT_KEY, "key", TEXT(31)) \
    X(INPUT_MODIFIERS, "modifiers", NAMES(CHOICES, HELD_KEYS)) \
    X(INPUT_SIZE, "size", FRAME_SIZE) \
    X(INPUT_FRAME, "frame", INTEGER(0, INFINITY)) \
    X(INPUT_ID, "id", A(ID)) \
    X(INPUT_VALUE, "value", A(ANY)) \
    X(INPUT_STEP, "step", A(NUMBER), WHOLE) \
    X(INPUT_TIME, "time", A(NUMBER)) \
    X(INPUT_PLAYING, "playing", A(BOOL)) \
    X(INPUT_RATE, "rate", PLAY_RATE) \
    X(INPUT_LOOK, "_look", MAP(LOOK_TABLE)) \
    X(INPUT_SCALE, "_scale", BETWEEN(1.0 / 64, 64), DEFAULT(1)) \
    X(INPUT_ON, "_on", A(BOOL), DEFAULT(1))
#define PLAYBACK_TABLE(X) \
    X(PLAYBACK_TIME, "time", A(NUMBER)) \
    X(PLAYBACK_STEP, "step", A(NUMBER), WHOLE) \
    X(PLAYBACK_RATE, "rate", A(NUMBER), DEFAULT(1))
#define EXPORT_TABLE(X) \
    X(EXPORT_OFFSET, "offset", INTEGER(0, 0x1p53), DEFAULT(0)) \
    X(EXPORT_PRECISION, "precision", BETWEEN(LIMIT_FINEST, 1 / LIMIT_FINEST))
#define CONTROL_TABLE(X) \
    X(CONTROL_ID, "id", A(ID), REQUIRED) \
    X(CONTROL_TYPE, "type", CHOICE(CONTROL_TYPES)) \
    X(CONTROL_LABEL, "label", TEXT(255)) \
    X(CONTROL_VALUE, "value", A(ANY)) \
    X(CONTROL_MIN, "min", A(NUMBER), DEFAULT(0)) \
    X(CONTROL_MAX, "max", A(NUMBER), DEFAULT(1)) \
    X(CONTROL_STEP, "step", A(NUMBER)) \
    X(CONTROL_OPTIONS, "options", A(LIST))
#define TIMELINE_TABLE(X) \
    X(TIMELINE_STEPS, "steps", INTEGER(0, 0x1p48)) \
    X(TIMELINE_STEP, "step", INTEGER(0, INFINITY)) \
    X(TIMELINE_PLAYING, "playing", A(BOOL)) \
    X(TIMELINE_RATE, "rate", A(NUMBER), POSITIVE)

// X(enumerator, name, table)
#define REQUEST_METHODS(X) \
    X(METHOD_HELLO, "hello", HELLO_TABLE) \
    X(METHOD_SYNC, "sync", SYNC_TABLE) \
    X(METHOD_SCREENSHOT, "screenshot", SCREENSHOT_TABLE) \
    X(METHOD_PICK, "pick", PICK_TABLE) \
    X(METHOD_QUERY, "query", QUERY_TABLE) \
    X(METHOD_COLLIDE, "collide", COLLIDE_TABLE) \
    X(METHOD_GET, "get", GET_TABLE) \
    X(METHOD_LIST, "list", LIST_TABLE) \
    X(METHOD_SERIES, "series", SERIES_TABLE) \
    X(METHOD_STATS, "stats", NO_KEYS) \
    X(METHOD_SUBSCRIBE, "subscribe", SUBSCRIBE_TABLE) \
    X(METHOD_INPUT, "input", INPUT_TABLE) \
    X(METHOD_PLAYBACK, "playback", PLAYBACK_TABLE) \
    X(METHOD_EXPORT, "export", EXPORT_TABLE) \
    X(METHOD_PANEL, "panel", NO_KEYS)
// These go the way of the methods that change the scene, so a batch may hold them.
#define STEERING_METHODS(X) \
    X(METHOD_CONTROL, "control", CONTROL_TABLE) \
    X(METHOD_TIMELINE, "timeline", TIMELINE_TABLE)

// The tables of this file that a rule names.
#define REQUEST_MAPS(X) X(SPHERE_TABLE) X(RAY_TABLE) X(OBJECT_LOOK_TABLE) X(LOOK_TABLE)

typedef enum Event { EVENTS(AS_ID) EVENT_COUNT } Event;
enum { PICTURE_FORMATS(AS_ID) };
enum { OVERLAYS(AS_ID) };
enum { HIT_SHAPES(AS_ID) };
enum { INPUT_TYPES(AS_ID) };
enum { MOUSE_BUTTONS(AS_ID) };
enum { HELD_KEYS(AS_ID) };
enum { CONTROL_TYPES(AS_ID) };
// clang-format on
