// What the files behind input_to_actions.h share.
#pragma once

#include "server/ui/input/actions.h"
#include "server/ui/input/ui_state.h"

// The handling of one input event.
typedef struct InputHandler {
    UiState *ui;
    const Input *input;
    const InputContext *context;
    Actions actions;
} InputHandler;

static inline void emit_action(InputHandler *handler, Action action) {
    handler->actions.items[handler->actions.count++] = action;
}

// For an action that moves the camera.
static inline void emit_camera_action(InputHandler *handler, Action action) {
    if (handler->context->navigation)
        emit_action(handler, action);
}

void handle_key(InputHandler *handler);
void handle_pointer(InputHandler *handler);
void toggle_help(UiState *ui);

// The press has begun on `widget`, moves, and ends: with a release if `released`.
void widget_press(InputHandler *handler, const Widget *widget);
void widget_drag(InputHandler *handler);
void widget_release(InputHandler *handler, bool released);
void widget_scroll(InputHandler *handler, const Widget *widget);
