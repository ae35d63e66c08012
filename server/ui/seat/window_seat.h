// The window, and the seat of the user at it. Without one, only requests are drawn.
#pragma once

#include "renderer/surface/window.h"
#include "server/render_queue/frame_pacing.h"
#include "server/ui/seat/saved_file.h"

// Zeroed, it has no window.
typedef struct WindowSeat {
    Window *window;
    Seat *seat;
    WindowActions actions;
    double pixel_ratio;
    FramePacer pacer;
    RenderRequest render;
    Redraw redraw; // what the picture under way is for
    uint64_t shown_hud_version;
    SavedFile saved;
} WindowSeat;

// False, with the cause, if no window opens.
bool window_seat_open(WindowSeat *window_seat, SeatRegistry *registry, Error *error);
void window_seat_finish(WindowSeat *window_seat);
// Takes the window's input. False once it has been closed.
bool window_seat_poll_input(WindowSeat *window_seat);
// Submits a render request if a redraw is due, and returns the seconds until one may be.
double window_seat_poll(WindowSeat *window_seat);
// Gives up all work.
void window_seat_stop(WindowSeat *window_seat);
