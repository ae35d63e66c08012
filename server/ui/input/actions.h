// What a user means by their input.
#pragma once

#include "base/text.h"

typedef enum ActionKind {
    ACTION_ORBIT, // by `x` and `y` pixels
    ACTION_PAN,   // the same
    ACTION_ZOOM,  // by the factor `number`, about the pixel
    ACTION_LOOK,  // along the axis `number`
    ACTION_UP,    // the axis `number` is, or for -1 the next
    ACTION_FIT,
    ACTION_RESTORE,
    ACTION_LEAD,
    ACTION_TOGGLE_FOLLOW,
    ACTION_TOGGLE_TRACK, // this and all before it move the camera
    ACTION_HIDE,         // the object `id`, or show it unless `on`
    ACTION_CLICK,        // at the pixel; it centres the view if `on`, and marks if `number` is 1
    ACTION_MARK,         // the sprite at the pixel
    ACTION_UNMARK,
    ACTION_SWATCH,     // under the pointer
    ACTION_DRAG_START, // at the pixel, as are the next two
    ACTION_DRAG_MOVE,
    ACTION_DRAG_END,
    ACTION_SELECT, // within the outline
    ACTION_KEY,    // the input's, as is the next
    ACTION_KEY_UP,
    ACTION_TOGGLE_PLAY,
    ACTION_PLAY,    // or pause, unless `on`
    ACTION_STEP,    // by `number` steps
    ACTION_SCRUB,   // to the fraction `number` of the timeline
    ACTION_CHART,   // to the step that the charts have at the pixel
    ACTION_SPEED,   // by the factor `number`
    ACTION_CONTROL, // `id` gets the value `number`
    ACTION_SAVE,    // this and the rest are the window's
    ACTION_SAVE_CSV,
    ACTION_COPY_PYTHON,
    ACTION_COPY_COMMAND,
    ACTION_FULL_SCREEN,
} ActionKind;

static inline bool action_needs_navigation(ActionKind kind) {
    return kind <= ACTION_TOGGLE_TRACK;
}

typedef struct Action {
    ActionKind kind;
    double x, y, number;
    bool on;
    Text id; // borrowed until the next input
} Action;

typedef struct Actions {
    Action items[8];
    int count;
} Actions;
