// The state of one person who watches, at the window or through `input`.
#pragma once

#include "base/dynamic_array.h"
#include "renderer/surface/input.h"
#include "server/ui/overlay/panel.h"

// A copy of an id. It is empty for none.
typedef struct Name {
    char data[255];
    uint8_t size;
} Name;

// What the button that is down is doing.
typedef enum Gesture {
    GESTURE_NONE,
    GESTURE_PRESS, // it may yet be a click
    GESTURE_DRAG,
    GESTURE_SELECT,
    GESTURE_WIDGET,
} Gesture;

enum { MOST_HELD_KEYS = 16 };

// Zeroed, the person has done nothing.
typedef struct Viewer {
    uint64_t version; // rises with each change to what only this person sees
    Input pointer;    // where it was last; no size until there has been any input
    bool pointing;    // it is over the scene, and not dragging

    Gesture gesture;
    Input press;
    Widget widget; // that the press is on
    Name widget_id;
    bool was_playing; // before the timeline's knob was taken
    Input click;
    double click_time;
    KeyName held[MOST_HELD_KEYS];

    bool help, controls_folded, objects_open;
    Name open_choice;
    int scroll[LIST_KIND_COUNT]; // in rows
} Viewer;

// The release of a key that is still down, for a person who leaves. False if there is none.
bool viewer_held_key(const Viewer *viewer, Input *release);

static inline Text name_text(const Name *name) {
    return (Text){name->data, name->size};
}
