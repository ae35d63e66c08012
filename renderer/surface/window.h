// The window. It only shows finished pictures and reports what a person does, so a slow or hidden
// one holds up nothing else. The first three functions are for the main thread, as GLFW demands;
// any thread may call the rest.
#pragma once

#include "renderer/image/image.h"

// The first five follow the order of the protocol's choices.
typedef enum InputType {
    INPUT_MOVE,
    INPUT_DOWN,
    INPUT_UP,
    INPUT_WHEEL,
    INPUT_PRESS,
    INPUT_LEAVE
} InputType;
typedef enum Button { BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT } Button;
enum { MODIFIER_SHIFT = 1, MODIFIER_CTRL = 2, MODIFIER_ALT = 4, MODIFIER_SUPER = 8 };

typedef struct Input {
    InputType type;
    double x, y; // in the pixels of a picture of the size below
    int width, height;
    Button button;
    double delta;
    unsigned modifiers;
    char key[32];
} Input;

typedef struct WindowState {
    int width, height; // in pixels, which a dense display has more of than screen units
    double density;
    bool ready; // it has taken the last picture
    bool closed;
} WindowState;

typedef struct Window Window;

// `wake` is called whenever there is input or the state has changed. NULL, with the cause, if there
// is no display.
Window *window_open(int width, int height, void (*wake)(void *), void *context, Error *error);
// Returns after window_stop().
void window_run(Window *window);
void window_close(Window *window);

void window_stop(Window *window);
WindowState window_state(Window *window);
bool window_next_input(Window *window, Input *input);
// Retains the pixels.
void window_show(Window *window, const Image *image, const char *title);
void window_toggle_full_screen(Window *window);
