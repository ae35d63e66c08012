// A picture for one person, from the request to the pixels.
#pragma once

#include "server/ui/seat/overlay_build.h"

typedef struct Picture Picture;

typedef struct PictureOrder {
    int width, height; // 0 for the frame's
    int supersample;
    double scale, density; // `density` is the display's; 0 for a picture that is on none of ours
    OverlayLevel overlay_level;
    Destination destination;
    bool depth, omits_guides;
    bool draft;         // a live viewer's: it may be a sample, and gives way when the camera moves
    const Arg *camera;  // the keys of a camera for this picture alone, or NULL
    Text field;         // the id of the object whose field is read, or empty
    const char *notice; // a line under the HUD, or NULL
    void (*done)(Picture *picture);
    void *context;
} PictureOrder;

// Zeroed, it is empty.
struct Picture {
    PictureOrder order;
    Seat *seat;
    RenderJob job;
    Error error; // why it was not drawn
    Seen seen;
    ShownFrame showing; // it borrows the shot's frame
    bool steered;       // the camera was moving
    bool restarts, abandoned;
};

// What the order points to must last until `done`.
void picture_request(Picture *picture, Seat *seat, const PictureOrder *order);
// `done` comes soon, and perhaps with nothing drawn.
void picture_cancel(Picture *picture);
// Starts a draft that was begun at rest again, as a sample, if there is new input.
void picture_poll(Picture *picture);
// The person has it: it is what their input is aimed at, and what changes are measured from.
void picture_shown(Picture *picture);
