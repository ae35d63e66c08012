// Maps a pointer or key event to actions. It changes nothing but the UI state.
#pragma once

#include "server/ui/input/actions.h"
#include "server/ui/input/ui_state.h"

// The handling of one input event.
typedef struct InputHandler {
    UiState *ui;
    const Input *input;
    Actions actions;

    // What its meaning depends on.
    const Panel *panel; // as drawn for this user; only a pointer's input needs it
    double now;
    bool at_window, navigation, flat, playing;
    bool is_game;            // it has no HUD or navigation, and a client takes the keys
    bool inspects;           // see seat_inspects()
    bool face_on, on_swatch; // for a press: the scene is flat and faces the user; for a release
    bool click_subscribed, key_subscribed, select_subscribed; // some client subscribes to them
} InputHandler;

static inline void emit_action(InputHandler *handler, Action action) {
    handler->actions.items[handler->actions.count++] = action;
}

void handle_key(InputHandler *handler);
void handle_pointer(InputHandler *handler);

// The press has begun on `widget`, moves, and ends: with a release if `released`.
void widget_press(InputHandler *handler, const Widget *widget);
void widget_drag(InputHandler *handler);
void widget_release(InputHandler *handler, bool released);
void widget_scroll(InputHandler *handler, const Widget *widget);
