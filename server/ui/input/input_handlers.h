// What the files behind input.h share.
#pragma once

#include "server/ui/input/actions.h"
#include "server/ui/input/viewer.h"

// The taking of one input.
typedef struct Turn {
    Viewer *viewer;
    const Input *input;
    const Situation *situation;
    Actions actions;
} Turn;

static inline void act(Turn *turn, Action action) {
    turn->actions.items[turn->actions.count++] = action;
}

// For an action that moves the camera.
static inline void steer(Turn *turn, Action action) {
    if (turn->situation->navigation)
        act(turn, action);
}

void take_key(Turn *turn);
void take_pointer(Turn *turn);
void toggle_help(Viewer *viewer);

// The press has begun on `widget`, moves, and ends: with a release if `released`.
void widget_press(Turn *turn, const Widget *widget);
void widget_drag(Turn *turn);
void widget_release(Turn *turn, bool released);
void widget_scroll(Turn *turn, const Widget *widget);
