// What a person does with the picture, from the window or through `input`, and what is laid over
// it.
#pragma once

#include "protocol/writer.h"
#include "renderer/pick.h"
#include "server/display.h"
#include "server/net/net.h"

// The sprite under the pointer. Finding it can take a while, so a worker does.
typedef struct Hover {
    Input at;
    Hit hit; // it retains its object

    Job job;
    Frame *frame; // while a search is under way
    Input searching;
    Hit found;
    bool moved, announce;
    uint64_t version; // of the scene, when the search began
    double next_time; // a changing scene is searched again no sooner
} Hover;

// The HUD's figures, which change once a second.
typedef struct Meter {
    uint64_t version, frames, received;
    double since, fps, bytes_per_second;
    size_t clients;
    double refusal_time; // of the refusal on show, or 0
} Meter;

typedef struct Viewer {
    uint64_t version; // rises with each change that only the viewer knows of
    Input pointer;    // where it was last; no size until there has been any input
    bool inside;
    Input press;
    bool pressed, dragged, scrubbing;
    double click_time;
    Input click;
    double resume_rate;
    bool help;
    Hover hover;
    Meter meter;
    Shot photo;
    Job saving;
    char saved[128], notice[128]; // where a screenshot went: as the worker wrote it, and on show
    double notice_time;
} Viewer;

// `showing` is what the person saw; it is used if it has the input's size.
void viewer_input(Server *server, const Input *input, const Showing *showing, bool from_window);
// Takes the window's input and keeps the hover and the meter current. Returns seconds until it
// next needs to.
double viewer_poll(Server *server);
void viewer_finish(Viewer *viewer);

void viewer_key(Server *server, const Input *input, bool from_window);
void hover_poll(Server *server);

// A counted block, or NULL when memory runs out.
Overlay *viewer_overlay(Server *server, const Shot *shot, double density);
void viewer_title(const Server *server, const DrawStats *stats, char *title, size_t size);
void meter_poll(Server *server);

void write_hit(Writer *writer, const Hit *hit);
void write_hover(Writer *writer, const Hover *hover);
// The last step's number, from a count of steps.
void write_step(Writer *writer, uint64_t steps);
