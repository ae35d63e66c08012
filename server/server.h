// The running server, whole. Only server.c and main.c see it: each part is given just what it
// uses. Everything here belongs to the network thread.
#pragma once

#include "server/dispatch.h"
#include "server/live/indexer.h"
#include "server/options.h"
#include "server/ui/seat/window_seat.h"

typedef struct Server {
    Options options;
    Net *net;
    Events events;
    LiveScene live;
    Indexer indexer;
    RenderQueue render_queue;
    SeatRegistry registry;
    WindowSeat window_seat;
    ServerContext context;
} Server;

// With `options` set and the rest zeroed. It must be finished even if this fails.
bool server_init(Server *server, Error *error);
void server_run(Server *server);
// False if some of a recording was lost.
bool server_finish(Server *server);
