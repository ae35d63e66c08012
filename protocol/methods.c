#include "protocol/methods.h"

#include "protocol/schema_macros.h"

// clang-format off
// A key that a table lacks keeps its place there, under an empty name.
#define ONLY(condition, text) (condition) ? (text) : ""
#define IS(method, name) ((method) == METHOD_##name)
#define OR_ANIMATED(method, map) \
    A(MAP), .sparse = map##_COUNT, .keys = IS(method, ANIMATE) ? ANIMATED_##map##_KEYS : map##_KEYS

#define AS_MAP(table) static const Key table##_KEYS[] = {table(AS_KEY){0}};
CHANGE_MAPS(AS_MAP)
AS_MAP(CAMERA_TABLE)
REQUEST_MAPS(AS_MAP)

#define AS_COLUMN_KEY(id, text, width, fallback, ...) AS_KEY(id, text, __VA_ARGS__)
const Key SPRITES_KEYS[] = {
    COLUMN_TABLE(AS_COLUMN_KEY) AS_KEY(SPRITES_SIZE_PX, "size_px", ROWS(1, 3)) {0}};

#define AS_OWN_KEY(id, text, traits, ...) AS_KEY(id, text, __VA_ARGS__)
#define AS_MEMBER_KEY(id, text, type, member, extent, ...) AS_OWN_KEY(id, text, __VA_ARGS__)
#define MEMBERS(table) {table(AS_MEMBER_KEY, AS_OWN_KEY) {0}}

const Key STYLE_KEYS[] = MEMBERS(STYLE_TABLE);
const Key TRANSFORM_KEYS[] = MEMBERS(TRANSFORM_TABLE);
const Key LINKS_KEYS[] = MEMBERS(LINKS_TABLE);
const Key FACES_KEYS[] = MEMBERS(FACES_TABLE);
const Key VIEW_KEYS[] = MEMBERS(VIEW_TABLE);

#define AS_ANIMATED_OWN_KEY(id, text, traits, ...) \
    AS_KEY(id, ONLY((traits) & ANIMATED, text), __VA_ARGS__)
#define AS_ANIMATED_KEY(id, text, type, member, extent, ...) \
    AS_ANIMATED_OWN_KEY(id, text, __VA_ARGS__)
#define ANIMATED_MEMBERS(table) {table(AS_ANIMATED_KEY, AS_ANIMATED_OWN_KEY) {0}}

static const Key ANIMATED_STYLE_KEYS[] = ANIMATED_MEMBERS(STYLE_TABLE);
static const Key ANIMATED_TRANSFORM_KEYS[] = ANIMATED_MEMBERS(TRANSFORM_TABLE);

HISTORY_MAPS(AS_MAP)

const char *const EVENT_NAMES[] = {EVENTS(AS_NAME) NULL};

#define AS_EDIT(id, text) \
    [id] = {text, (const Key[]){EDIT_TABLE(AS_KEY, id){0}}, .edits = true, .changes = true},
#define AS_CHANGE(id, text, table) [id] = {text, KEYS(table), .changes = true},
#define AS_REQUEST(id, text, table) [id] = {text, KEYS(table), .changes = false},

const Method METHODS[METHOD_COUNT] = {
    EDIT_METHODS(AS_EDIT)
    [METHOD_VIEW] = {"view", VIEW_KEYS, .changes = true},
    CHANGE_METHODS(AS_CHANGE)
    REQUEST_METHODS(AS_REQUEST)
    STEERING_METHODS(AS_CHANGE)
};
// clang-format on

_Static_assert(STYLE_COUNT <= 64, "a map's `sent` has a bit for each key");
