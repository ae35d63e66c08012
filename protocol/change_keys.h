// The methods that change the scene, and their keys: X(enumerator, name, rule...). The keys of
// `sprites`, `style`, `transform`, `links` and `view` are in base/keys.
#pragma once

#include "base/keys/columns.h"

// clang-format off
// These share one table, so a key has the same enumerator in each.
#define EDIT_METHODS(X) \
    X(METHOD_CREATE, "create") X(METHOD_UPDATE, "update") X(METHOD_APPEND, "append") \
    X(METHOD_ANIMATE, "animate")
#define EDIT_TABLE(X, method) \
    X(EDIT_ID, "id", A(ID), REQUIRED) \
    X(EDIT_SPRITES, "sprites", OR_ANIMATED(method, SPRITES), \
      .required = IS(method, CREATE) || IS(method, APPEND)) \
    X(EDIT_STYLE, ONLY(!IS(method, APPEND), "style"), OR_ANIMATED(method, STYLE)) \
    X(EDIT_TRANSFORM, ONLY(!IS(method, APPEND), "transform"), OR_ANIMATED(method, TRANSFORM)) \
    X(EDIT_LINKS, ONLY(IS(method, CREATE) || IS(method, UPDATE), "links"), A(MAP), \
      .keys = LINKS_KEYS) \
    X(EDIT_DATA, ONLY(!IS(method, ANIMATE), "data"), A(NAMED)) \
    X(EDIT_OFFSET, ONLY(IS(method, UPDATE), "offset"), INTEGER(0, INFINITY)) \
    X(EDIT_INDICES, ONLY(IS(method, UPDATE), "indices"), ROW_NUMBERS) \
    X(EDIT_PART, ONLY(!IS(method, ANIMATE), "part"), NUMBERS(2, 2), WHOLE, RANGE(0, INT32_MAX)) \
    X(EDIT_DURATION, ONLY(IS(method, ANIMATE), "duration"), BETWEEN(0, INFINITY), \
      .required = IS(method, ANIMATE)) \
    X(EDIT_LOOP, ONLY(IS(method, ANIMATE), "loop"), CHOICE(LOOPS)) \
    X(EDIT_EASING, ONLY(IS(method, ANIMATE), "easing"), CHOICE(EASINGS))
#define ROW_NUMBERS ROWS(1, 1), WHOLE, RANGE(0, INFINITY)

// A test of `style.where`.
#define TEST_TABLE(X) \
    X(TEST_MIN, "min", A(ANY)) \
    X(TEST_MAX, "max", A(ANY)) \
    X(TEST_IN, "in", A(VALUES)) \
    X(TEST_NOT, "not", A(VALUES))
#define CELL_TABLE(X) \
    X(CELL_ORIGIN, "origin", NUMBERS(2, 3), DEFAULT(0, 0, 0)) \
    X(CELL_VECTORS, "vectors", ROWS(3, 3), FINITE, REQUIRED)
#define FOLLOW_TABLE(X) \
    X(FOLLOW_ID, "id", A(ID), REQUIRED) \
    X(FOLLOW_INDEX, "index", INTEGER(0, INFINITY), DEFAULT(0))

#define REMOVE_TABLE(X) \
    X(REMOVE_ID, "id", A(ID)) \
    X(REMOVE_INDICES, "indices", ROW_NUMBERS) \
    X(REMOVE_PREFIX, "prefix", TEXT(LIMIT_ID)) \
    X(REMOVE_TEXTURE, "texture", A(ID)) \
    X(REMOVE_CONTROL, "control", A(ID))
#define TEXTURE_TABLE(X) \
    X(TEXTURE_ID, "id", A(ID), REQUIRED) \
    X(TEXTURE_IMAGE, "image", A(BYTES)) \
    X(TEXTURE_PIXELS, "pixels", A(PIXELS)) \
    X(TEXTURE_COLUMNS, "columns", INTEGER(1, LIMIT_SIDE), CAPPED, DEFAULT(1)) \
    X(TEXTURE_ROWS, "rows", INTEGER(1, LIMIT_SIDE), CAPPED, DEFAULT(1)) \
    X(TEXTURE_COUNT, "count", INTEGER(1, LIMIT_FRAMES), CAPPED) \
    X(TEXTURE_FILTER, "filter", CHOICE(SAMPLINGS))
// The keys that make a camera a 3D one. They begin its table.
#define CAMERA_POSE_TABLE(X) \
    X(CAMERA_POSITION, "position", NUMBERS(2, 3), DEFAULT(0, 0, 10)) \
    X(CAMERA_TARGET, "target", NUMBERS(2, 3), DEFAULT(0, 0, 0)) \
    X(CAMERA_UP, "up", NUMBERS(2, 3), NOT_ZERO, DEFAULT(0, 1, 0)) \
    X(CAMERA_FOV, "fov", A(NUMBER), POSITIVE, DEFAULT(45)) \
    X(CAMERA_PROJECTION, "projection", CHOICE(PROJECTIONS)) \
    X(CAMERA_HEIGHT, "height", A(NUMBER), POSITIVE, DEFAULT(10))
#define CAMERA_TABLE(X) \
    CAMERA_POSE_TABLE(X) \
    X(CAMERA_FLIP_Y, "flip_y", A(BOOL), DEFAULT(0)) \
    X(CAMERA_RECT, "rect", NUMBERS(4, 4)) \
    X(CAMERA_ASPECT, "aspect", BETWEEN(0, INFINITY), DEFAULT(0)) \
    X(CAMERA_FIT, "fit", A(BOOL)) \
    X(CAMERA_FOLLOW, "follow", MAP(FOLLOW_TABLE))
#define CLOCK_TABLE(X) \
    X(CLOCK_TIME, "time", A(NUMBER), DEFAULT(0)) \
    X(CLOCK_RATE, "rate", A(NUMBER), DEFAULT(1))
#define STEP_TABLE(X) X(STEP_LABEL, "label", TEXT(1024))
#define BATCH_TABLE(X) \
    X(BATCH_CALLS, "calls", A(LIST), REQUIRED) \
    X(BATCH_PART, "part", NUMBERS(2, 2), WHOLE, RANGE(0, INT32_MAX))
#define NO_KEYS(X)

// X(enumerator, name, table). `view` has its table in base/keys.
#define CHANGE_METHODS(X) \
    X(METHOD_REMOVE, "remove", REMOVE_TABLE) \
    X(METHOD_CLEAR, "clear", NO_KEYS) \
    X(METHOD_TEXTURE, "texture", TEXTURE_TABLE) \
    X(METHOD_CAMERA, "camera", CAMERA_TABLE) \
    X(METHOD_CLOCK, "clock", CLOCK_TABLE) \
    X(METHOD_STEP, "step", STEP_TABLE) \
    X(METHOD_BATCH, "batch", BATCH_TABLE)

// The tables that a rule names, each after those that it names itself.
#define CHANGE_MAPS(X) X(TEST_TABLE) X(CELL_TABLE) X(FOLLOW_TABLE)

enum { EDIT_TABLE(AS_ID, ) EDIT_COUNT };
enum { CAMERA_POSE_COUNT = 0 CAMERA_POSE_TABLE(AS_ONE_MORE) };
// clang-format on
