// The UI state of one user, at the window or through `input`.
#pragma once

#include "base/dynamic_array.h"
#include "renderer/surface/input.h"
#include "server/ui/overlay/control_panel.h"

// A copy of an id. It is empty for none.
typedef struct IdCopy {
    char data[255];
    uint8_t size;
} IdCopy;

// What the button that is down is doing.
typedef enum Gesture {
    GESTURE_NONE,
    GESTURE_PRESS, // it may yet be a click
    GESTURE_DRAG,
    GESTURE_SELECT,
    GESTURE_WIDGET,
} Gesture;

enum { MAX_HELD_KEYS = 16 };

// Zeroed, the user has done nothing.
typedef struct UiState {
    uint64_t version; // rises with each change to what only this user sees
    Input pointer;    // where it was last; no size until there has been any input
    bool pointing;    // it is over the scene, and not dragging

    Gesture gesture;
    Input press;
    Widget widget; // that the press is on
    IdCopy widget_id;
    bool was_playing; // before the timeline's knob was taken
    Input click;
    double click_time;
    bool pans;            // the press does, if it becomes a drag
    size_t outline_count; // of the selection, in the pointer's pixels
    float outline[MAX_OUTLINE][2];
    KeyName held[MAX_HELD_KEYS];

    bool help, controls_folded, objects_open;
    IdCopy open_choice;
    IdCopy opened, sought; // in a page: the object whose look is open; a part of the ids to list
    int scroll[LIST_KIND_COUNT]; // in rows
} UiState;

// The release of a key that is still down, for a user who leaves. False if there is none.
bool ui_state_held_key(const UiState *ui, Input *release);
// Makes that the outline of the selection.
void outline_rectangle(UiState *ui, double x0, double y0, double x1, double y1);

static inline IdCopy id_copy(Text text) {
    IdCopy name = {.size = (uint8_t)MIN(text.size, sizeof name.data)};
    if (name.size)
        memcpy(name.data, text.data, name.size);
    return name;
}

static inline Text id_copy_text(const IdCopy *name) {
    return (Text){name->data, name->size};
}
