// The window. It only shows finished pictures and reports what a person does, so a slow or hidden
// one holds up nothing else. The first four functions are for the main thread, as GLFW demands;
// any thread may call the rest.
#pragma once

#include "renderer/image/image.h"
#include "renderer/surface/input.h"
#include "renderer/surface/shared_context.h"

typedef struct WindowState {
    int width, height; // in pixels, which a dense display has more of than screen units
    double density;
    bool ready;  // it has taken the last picture
    bool hidden; // minimised, or off the screen
    bool closed;
} WindowState;

typedef struct Window Window;

// `wake` is called whenever there is input or the state has changed. NULL, with the cause, if there
// is no display.
Window *window_open(int width, int height, void (*wake)(void *), void *context, Error *error);
// A context for the gl back end, which lasts as long as the window. NULL if there is none, or if
// `hardware_only` and the window is not on a GPU.
SharedContext *window_share(Window *window, bool hardware_only);
// Returns after window_stop().
void window_run(Window *window);
void window_close(Window *window);

// False if window_run() has not returned within so many seconds: a compositor may hold the swap of
// a window that nobody sees for good.
bool window_stop(Window *window, double patience);
WindowState window_state(Window *window);
bool window_next_input(Window *window, Input *input);
// Retains the pixels and the texture, which may be NULL. The image is composited over it.
void window_show(Window *window, const Image *image, const SharedTexture *shared_texture,
                 const char *title);
void window_toggle_full_screen(Window *window);
// Retains the text, which ends with a 0, and puts it on the clipboard.
void window_copy(Window *window, const char *text);
