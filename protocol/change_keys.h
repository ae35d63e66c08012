// The methods that change the scene, and their keys: X(enumerator, name, rule...). The keys of
// `sprites`, `style`, `transform`, `links`, `faces` and `view` are in base/keys.
#pragma once

#include "base/keys/columns.h"

// clang-format off
// These share one table, so a key has the same enumerator in each.
#define EDIT_METHODS(X) \
    X(METHOD_CREATE, "create") X(METHOD_UPDATE, "update") X(METHOD_APPEND, "append") \
    X(METHOD_ANIMATE, "animate")
#define EDIT_TABLE(X, method) \
    X(EDIT_ID, "id", A(ID), REQUIRED) \
    X(EDIT_SPRITES, "sprites", A(MAP), .sparse = SPRITES_COUNT, .keys = SPRITES_KEYS, \
      .required = IS(method, CREATE) || IS(method, APPEND)) \
    X(EDIT_STYLE, ONLY(!IS(method, APPEND), "style"), OR_ANIMATED(method, STYLE)) \
    X(EDIT_TRANSFORM, ONLY(!IS(method, APPEND), "transform"), OR_ANIMATED(method, TRANSFORM)) \
    X(EDIT_LINKS, ONLY(IS(method, CREATE) || IS(method, UPDATE), "links"), A(MAP), \
      .keys = LINKS_KEYS) \
    X(EDIT_FACES, ONLY(IS(method, CREATE) || IS(method, UPDATE), "faces"), A(MAP), \
      .keys = FACES_KEYS) \
    X(EDIT_DATA, "data", A(NAMED)) \
    X(EDIT_HISTORY, ONLY(IS(method, CREATE), "history"), MAP(HISTORY_TABLE)) \
    X(EDIT_OFFSET, ONLY(IS(method, UPDATE), "offset"), INTEGER(0, INFINITY)) \
    X(EDIT_INDICES, ONLY(IS(method, UPDATE) || IS(method, ANIMATE), "indices"), ROW_NUMBERS) \
    X(EDIT_KEYS, ONLY(IS(method, UPDATE) || IS(method, ANIMATE), "keys"), A(VALUES)) \
    X(EDIT_PART, ONLY(!IS(method, ANIMATE), "part"), NUMBERS(2, 2), WHOLE, RANGE(0, INT32_MAX)) \
    X(EDIT_DURATION, ONLY(IS(method, ANIMATE), "duration"), BETWEEN(0, INFINITY), \
      .required = IS(method, ANIMATE)) \
    X(EDIT_LOOP, ONLY(IS(method, ANIMATE), "loop"), CHOICE(LOOPS)) \
    X(EDIT_EASING, ONLY(IS(method, ANIMATE), "easing"), CHOICE(EASINGS))
#define ROW_NUMBERS ROWS(1, 1), WHOLE, RANGE(0, INFINITY)

// What the calls before it would have left in an object. The first keys are in the order of
// MOTION_TABLE and TWEEN_TABLE.
#define HISTORY_TABLE(X) \
    X(HISTORY_BORN, "born", A(PER_ROW), TIMES) \
    X(HISTORY_FRAME_TIME, "frame_time", A(PER_ROW), TIMES) \
    X(HISTORY_PLAYED, "played", ROWS(1, 1)) \
    X(HISTORY_POSITION_TIME, "position_time", A(PER_ROW), TIMES) \
    X(HISTORY_GAINED, "gained", ROWS(2, 3)) \
    X(HISTORY_ROTATION_TIME, "rotation_time", A(PER_ROW), TIMES) \
    X(HISTORY_TURNED, "turned", A(PER_ROW)) \
    X(HISTORY_POSITION_TARGET, "position_target", ROWS(2, 3)) \
    X(HISTORY_SIZE_TARGET, "size_target", ROWS(1, 3)) \
    X(HISTORY_COLOR_TARGET, "color_target", A(COLORS)) \
    X(HISTORY_OPACITY_TARGET, "opacity_target", ROWS(1, 1)) \
    X(HISTORY_ROTATION_TARGET, "rotation_target", ROWS(1, 1)) \
    X(HISTORY_POSITION_TIMER, "position_timer", ROWS(3, 3)) \
    X(HISTORY_SIZE_TIMER, "size_timer", ROWS(3, 3)) \
    X(HISTORY_COLOR_TIMER, "color_timer", ROWS(3, 3)) \
    X(HISTORY_OPACITY_TIMER, "opacity_timer", ROWS(3, 3)) \
    X(HISTORY_ROTATION_TIMER, "rotation_timer", ROWS(3, 3)) \
    X(HISTORY_ORDER, "order", ROW_NUMBERS) \
    X(HISTORY_OLDEST, "oldest", INTEGER(0, INFINITY), DEFAULT(0)) \
    X(HISTORY_TRANSFORM_TIMES, "transform_times", NUMBERS(2, 2), TIMES) \
    X(HISTORY_ANIMATIONS, "animations", MAPS(ANIMATION_TABLE, 12)) \
    X(HISTORY_IMPLICIT, "implicit", COLUMN_NAMES) \
    X(HISTORY_MARKS, "marks", ROW_NUMBERS) \
    X(HISTORY_TRAIL, "trail", MAPS(TRAIL_RUN_TABLE, LIMIT_TRAIL)) \
    X(HISTORY_DATA, "data", NAMED(DATA_FORM_TABLE)) \
    X(HISTORY_IN_PLACE, "_in_place", A(BOOL), DEFAULT(0)) /* as old as the object it replaces */
#define TIMES FINITE, RANGE(-1e300, 1e300)
#define LAST_CALL 0x1p48
#define AS_COLUMN_NAME(id, name) name,
#define COLUMN_NAMES \
    A(CHOICES), .choices = (const char *const[]){TWEENED_COLUMNS(AS_COLUMN_NAME) NULL}, DEFAULT(0)
#define ANIMATION_TABLE(X) \
    X(ANIMATION_START, "start", A(NUMBER), TIMES, REQUIRED) \
    X(ANIMATION_DURATION, "duration", BETWEEN(0, INFINITY), REQUIRED) \
    X(ANIMATION_LOOP, "loop", CHOICE(LOOPS)) \
    X(ANIMATION_EASING, "easing", CHOICE(EASINGS)) \
    X(ANIMATION_ENDED, "ended", A(BOOL), DEFAULT(0)) \
    X(ANIMATION_CALL, "call", INTEGER(1, LAST_CALL)) \
    X(ANIMATION_COLUMNS, "columns", COLUMN_NAMES) \
    X(ANIMATION_STYLE, "style", OR_ANIMATED(METHOD_ANIMATE, STYLE)) \
    X(ANIMATION_TRANSFORM, "transform", OR_ANIMATED(METHOD_ANIMATE, TRANSFORM))
#define TRAIL_RUN_TABLE(X) \
    X(TRAIL_RUN_MARK, "mark", INTEGER(0, LIMIT_TRAIL - 1), REQUIRED) \
    X(TRAIL_RUN_OFFSET, "offset", INTEGER(0, UINT32_MAX), DEFAULT(0)) \
    X(TRAIL_RUN_POSITION, "position", ROWS(2, 3), REQUIRED)
#define DATA_FORM_TABLE(X) \
    X(DATA_FORM, "form", CHOICE(DATA_FORMS)) \
    X(DATA_NAMES, "names", A(VALUES))
#define DATA_FORMS(X) \
    X(FORM_NUMBERS, "numbers") X(FORM_INTEGERS, "integers") X(FORM_TEXTS, "texts") \
    X(FORM_CODED, "coded") X(FORM_TIMES, "times")

// A test of `style.where`.
#define TEST_TABLE(X) \
    X(TEST_MIN, "min", A(ANY)) \
    X(TEST_MAX, "max", A(ANY)) \
    X(TEST_IN, "in", A(VALUES)) \
    X(TEST_NOT, "not", A(VALUES))
#define CELL_TABLE(X) \
    X(CELL_ORIGIN, "origin", NUMBERS(2, 3), DEFAULT(0, 0, 0)) \
    X(CELL_VECTORS, "vectors", ROWS(3, 3), FINITE, REQUIRED)
#define TICKS_TABLE(X) \
    X(TICKS_X, "x", TEXT(LONGEST_AXIS_LABEL)) \
    X(TICKS_Y, "y", TEXT(LONGEST_AXIS_LABEL)) \
    X(TICKS_Z, "z", TEXT(LONGEST_AXIS_LABEL))
#define LONGEST_AXIS_LABEL 64
#define FOLLOW_TABLE(X) \
    X(FOLLOW_ID, "id", A(ID), REQUIRED) \
    X(FOLLOW_INDEX, "index", INTEGER(0, INFINITY), DEFAULT(0)) \
    X(FOLLOW_KEY, "key", A(ANY))

#define REMOVE_TABLE(X) \
    X(REMOVE_ID, "id", A(ID)) \
    X(REMOVE_INDICES, "indices", ROW_NUMBERS) \
    X(REMOVE_KEYS, "keys", A(VALUES)) \
    X(REMOVE_PREFIX, "prefix", TEXT(LIMIT_ID)) \
    X(REMOVE_TEXTURE, "texture", A(ID)) \
    X(REMOVE_MESH, "mesh", A(ID)) \
    X(REMOVE_CONTROL, "control", A(ID))
#define TEXTURE_TABLE(X) \
    X(TEXTURE_ID, "id", A(ID), REQUIRED) \
    X(TEXTURE_IMAGE, "image", A(BYTES)) \
    X(TEXTURE_PIXELS, "pixels", A(PIXELS)) \
    X(TEXTURE_VALUES, "values", ROWS(1, UINT16_MAX)) \
    X(TEXTURE_COLUMNS, "columns", INTEGER(1, LIMIT_SIDE), CAPPED, DEFAULT(1)) \
    X(TEXTURE_ROWS, "rows", INTEGER(1, LIMIT_SIDE), CAPPED, DEFAULT(1)) \
    X(TEXTURE_COUNT, "count", INTEGER(1, LIMIT_FRAMES), CAPPED) \
    X(TEXTURE_FILTER, "filter", CHOICE(SAMPLINGS))
#define MESH_TABLE(X) \
    X(MESH_ID, "id", A(ID), REQUIRED) \
    X(MESH_VERTICES, "vertices", ROWS(2, 3), FINITE, REQUIRED) \
    X(MESH_TRIANGLES, "triangles", ROWS(3, 3), WHOLE, RANGE(0, INFINITY), REQUIRED) \
    X(MESH_SMOOTH, "smooth", A(BOOL), DEFAULT(0))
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
    X(CAMERA_STRETCH, "stretch", A(BOOL), DEFAULT(0)) \
    X(CAMERA_ASPECT, "aspect", BETWEEN(0, INFINITY), DEFAULT(0)) \
    X(CAMERA_FIT, "fit", A(BOOL)) \
    X(CAMERA_FOLLOW, "follow", MAP(FOLLOW_TABLE)) \
    X(CAMERA_HISTORY, "history", MAP(CAMERA_HISTORY_TABLE))
#define CAMERA_HISTORY_TABLE(X) \
    X(CAMERA_AUTOMATIC, "automatic", A(BOOL), DEFAULT(0)) \
    X(CAMERA_FITTED, "fitted", A(BOOL), DEFAULT(1)) \
    X(CAMERA_FROM_RECT, "from_rect", NAMES(CHOICES, FROM_RECT))
#define FROM_RECT(X) X(FROM_RECT_PROJECTION, "projection") X(FROM_RECT_FLIP_Y, "flip_y")
#define CLOCK_TABLE(X) \
    X(CLOCK_TIME, "time", A(NUMBER), DEFAULT(0)) \
    X(CLOCK_RATE, "rate", A(NUMBER), DEFAULT(1)) \
    X(CLOCK_LEAST_STEP, "_least_step", INTEGER(0, LAST_STEP)) /* see SceneSettings */
#define STEP_TABLE(X) \
    X(STEP_LABEL, "label", TEXT(1024)) \
    X(STEP_NUMBER, "number", INTEGER(0, LAST_STEP), DEFAULT(0)) \
    X(STEP_VALUES, "values", A(NAMED))
#define SAMPLES_TABLE(X) \
    X(SAMPLES_NAME, "name", A(ID), REQUIRED) \
    X(SAMPLES_STEPS, "steps", ROWS(1, 1), WHOLE, RANGE(0, LAST_STEP)) \
    X(SAMPLES_VALUES, "values", ROWS(1, 1)) \
    X(SAMPLES_REPLACE, "replace", A(BOOL), DEFAULT(0))
#define LAST_STEP 0x1p48
#define BATCH_TABLE(X) \
    X(BATCH_CALLS, "calls", A(LIST), REQUIRED) \
    X(BATCH_PART, "part", NUMBERS(2, 2), WHOLE, RANGE(0, INT32_MAX))
#define NO_KEYS(X)

// X(enumerator, name, table). `view` has its table in base/keys.
#define CHANGE_METHODS(X) \
    X(METHOD_REMOVE, "remove", REMOVE_TABLE) \
    X(METHOD_CLEAR, "clear", NO_KEYS) \
    X(METHOD_TEXTURE, "texture", TEXTURE_TABLE) \
    X(METHOD_MESH, "mesh", MESH_TABLE) \
    X(METHOD_CAMERA, "camera", CAMERA_TABLE) \
    X(METHOD_CLOCK, "clock", CLOCK_TABLE) \
    X(METHOD_STEP, "step", STEP_TABLE) \
    X(METHOD_SAMPLES, "samples", SAMPLES_TABLE) \
    X(METHOD_BATCH, "batch", BATCH_TABLE)

// The tables that a rule names, each after those that it names itself.
#define CHANGE_MAPS(X) X(TEST_TABLE) X(CELL_TABLE) X(TICKS_TABLE) X(FOLLOW_TABLE) X(CAMERA_HISTORY_TABLE)
// Those that come after the tables of base/keys.
#define HISTORY_MAPS(X) X(ANIMATION_TABLE) X(TRAIL_RUN_TABLE) X(DATA_FORM_TABLE) X(HISTORY_TABLE)

enum { DATA_FORMS(AS_ID) };
enum { FROM_RECT(AS_ID) };
enum { EDIT_TABLE(AS_ID, ) EDIT_COUNT };
enum { CAMERA_POSE_COUNT = 0 CAMERA_POSE_TABLE(AS_ONE_MORE) };
// clang-format on
