// A seat's request for a picture: a viewport, and the render job that is made from it.
#pragma once

#include "server/ui/seat/seat.h"

// It must not move while it is submitted. Zero what is not set.
typedef struct RenderRequest {
    // The caller sets these. What they point to must last until `done`.
    Seat *seat;
    // A size of 0 is the scene's. The camera and the look are the seat's, as they are
    // when the job starts.
    Viewport viewport;
    // Only `destination`, and `supersample`, `depth` and `live` of its drawing. A live job may be
    // an LOD sample, and is preempted when the camera moves.
    RenderJob job;
    Scene *past;       // to draw in place of what the seat sees, or NULL
    const Arg *camera; // the keys of a camera for this picture alone, or NULL
    const Arg *look;   // what it changes in the seat's look, or NULL
    Text field;        // the id of the object whose density field is read, or empty
    void (*done)(struct RenderRequest *request);
    void *context;

    Error error;              // why it was not drawn
    PresentedFrame presented; // for seat_present(); it borrows the job's frame
    bool interactive;         // the camera is moving, or input is waiting
    bool preempted, abandoned;
} RenderRequest;

void render_request_submit(RenderRequest *request);
// `done` comes soon, and perhaps with nothing drawn.
void render_request_cancel(RenderRequest *request);
// Restarts a live job that began at rest as an LOD sample, if there is new input.
void render_request_poll(RenderRequest *request);
