// Every method of the protocol. A key's enumerator indexes the Args that a call decodes to.
#pragma once

#include "protocol/change_keys.h"
#include "protocol/limits.h"
#include "protocol/request_keys.h"
#include "protocol/schema.h"

// clang-format off
typedef enum MethodId {
    EDIT_METHODS(AS_ID)
    METHOD_VIEW,
    CHANGE_METHODS(AS_ID)
    REQUEST_METHODS(AS_ID)
    STEERING_METHODS(AS_ID)
    METHOD_COUNT,
} MethodId;

#define AS_KEY_IDS(id, name, table) enum { table(AS_ID) id##_KEY_COUNT };
#define AS_MAP_IDS(table) enum { table(AS_ID) };
CHANGE_MAPS(AS_MAP_IDS)
HISTORY_MAPS(AS_MAP_IDS)
REQUEST_MAPS(AS_MAP_IDS)
CHANGE_METHODS(AS_KEY_IDS)
REQUEST_METHODS(AS_KEY_IDS)
STEERING_METHODS(AS_KEY_IDS)
// clang-format on

typedef struct Method {
    const char *name;
    const Key *keys;
    bool edits, changes; // it takes the EDIT_ keys; it changes the scene
} Method;

extern const Method METHODS[METHOD_COUNT];
extern const Key SPRITES_KEYS[], STYLE_KEYS[], TRANSFORM_KEYS[], LINKS_KEYS[], FACES_KEYS[],
    VIEW_KEYS[];
extern const char *const EVENT_NAMES[];

static inline bool method_changes_scene(MethodId method) {
    return method < METHOD_COUNT && METHODS[method].changes;
}
