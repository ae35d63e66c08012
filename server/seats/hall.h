// What all who watch have in common.
#pragma once

#include "server/frames/queue.h"
#include "server/frames/ration.h"
#include "server/live/meter.h"
#include "server/live/world.h"
#include "server/seats/history.h"

typedef struct Hall {
    World *world;
    FrameQueue *frames;
    Net *net;
    Meter meter;
    Ration ration;
    History history;
    Fields ranges; // only those, as in the last picture that had any
    Link seats;    // those that are polled: not those of clients that only send a scene
    bool has_window;
    atomic_bool closing; // the server is stopping, so searches are given up
} Hall;
