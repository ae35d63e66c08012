// The window, and the seat of the person at it. Without one, nothing is drawn unasked.
#pragma once

#include "renderer/surface/window.h"
#include "server/render_queue/frame_pacing.h"
#include "server/ui/seat/save_screenshot.h"

// Zeroed, it has no window.
typedef struct Display {
    Window *window;
    Seat *seat;
    WindowActions actions;
    double density;
    Pacer pacer;
    RenderRequest render;
    Due due; // what the picture under way is for
    uint64_t shown_figures;
    SavedScreenshot saved_screenshot;
} Display;

// False, with the cause, if no window opens.
bool display_open(Display *display, ViewerRegistry *registry, Error *error);
void display_finish(Display *display);
// Takes the window's input. False once it has been closed.
bool display_take_input(Display *display);
// Asks for a picture if one is due, and returns the seconds until one may be.
double display_poll(Display *display);
// Gives up all work.
void display_stop(Display *display);
