// Who waits for a frame. Each shot takes its snapshot only when its turn comes, so there is never a
// backlog of old frames. One that waits behind slow shots gets a painter of its own.
#pragma once

#include "server/frames/painter.h"

enum { MOST_PAINTERS = 16 };

typedef struct Easel {
    Painter *painter; // or NULL
    Shot *shot;       // or NULL
    Shot *last;       // the one before, while its picture is on its way from a GPU; or NULL
    double since;     // when it began its shot, or ended the last
    bool crowded;     // another was at work during its shot
} Easel;

typedef struct FrameQueue {
    PainterOptions options;
    Easel easels[MOST_PAINTERS]; // the first always has its painter
    double no_spare_until;
    Link waiting;
    uint64_t frames;
    DrawStats stats; // of the last frame
    size_t active_areas;
} FrameQueue;

// It must be finished even if this fails.
bool frames_init(FrameQueue *queue, const PainterOptions *options, Error *error);
void frames_finish(FrameQueue *queue);
const char *frames_backend(const FrameQueue *queue);

// Its `done` is called once, from one of the two below, and soon if it is cancelled.
void frames_request(FrameQueue *queue, Shot *shot);
// Hands back the shots that are done.
void frames_collect(FrameQueue *queue);
// Starts those that can be. Returns the seconds until it should be called again.
double frames_start(FrameQueue *queue);
