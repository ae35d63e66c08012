// The events that a client may subscribe to.
#pragma once

#include "base/keys/enums.h"

// clang-format off
#define EVENTS(X) \
    X(EVENT_CLICK, "click") X(EVENT_HOVER, "hover") X(EVENT_KEY, "key") X(EVENT_CAMERA, "camera") \
    X(EVENT_ANIMATION_END, "animation_end") X(EVENT_ERROR, "error") X(EVENT_CHANGED, "changed") \
    X(EVENT_CONTROL, "control") X(EVENT_SEEK, "seek") X(EVENT_KEY_UP, "key_up") \
    X(EVENT_DRAG, "drag") X(EVENT_SELECT, "select") X(EVENT_PANEL, "panel")

typedef enum Event { EVENTS(AS_ID) EVENT_COUNT } Event;
// clang-format on
