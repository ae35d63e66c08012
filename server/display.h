// The frame loop. Shots queue for the painter, and each takes its snapshot only when its turn
// comes: there is never a backlog of old frames. Without a window, nothing is drawn unasked.
#pragma once

#include "renderer/surface/window.h"
#include "server/painter.h"

#define FRAME_SECONDS (1.0 / 60)

typedef struct Server Server;

// A picture that someone is looking at, and so may click on.
typedef struct Showing {
    Frame *frame;
    uint64_t steps;
} Showing;

typedef struct Display {
    Painter *painter;
    Link queue;
    Shot *drawing;
    uint64_t frames;
    DrawStats stats; // of the last frame
    size_t active_areas;

    Window *window; // or NULL; the rest is for it
    Shot shot;
    Showing showing;
    uint64_t shown_version, shown_hud;
    double density;
    double last_start, last_change;
    bool shown_animated, refined, fresh; // `fresh`: the shot under way shows a change
} Display;

bool display_init(Server *server, Error *error);
void display_finish(Display *display);
void display_request(Display *display, Shot *shot);
// Collects a finished shot and starts the next. Returns the seconds until one may be due.
double display_poll(Server *server);
// Rises whenever the picture may have changed, other than by time passing.
uint64_t display_version(const Server *server);

// A NULL shot empties it.
void showing_set(Showing *showing, const Shot *shot);
