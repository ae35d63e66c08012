// The running server. Everything here belongs to the network thread.
#pragma once

#include "server/display.h"
#include "server/net/net.h"
#include "server/options.h"
#include "server/record/player.h"
#include "server/record/recorder.h"
#include "server/viewer/viewer.h"

struct Server {
    Options options;
    Net *net;
    Scene scene;
    Display display;
    Viewer viewer;
    Recorder *recorder; // or NULL
    Player *player;     // or NULL

    Link clients;
    Link subscribers; // those that subscribe to any event
    Link disk_waiters;
    size_t client_count;
    unsigned events;     // what any client subscribes to, a bit for each Event
    Camera known_camera; // as of the last `camera` event
    double coalesce_until;
    Error refusal; // the last refused call, for the HUD
    double refusal_time;
    bool stopping;
};

// With `options` set and the rest zeroed. It must be finished even if this fails.
bool server_init(Server *server, Error *error);
void server_run(Server *server);
void server_stop(void *server, const char *why);
// False if some of a recording was lost.
bool server_finish(Server *server);

// Brings the scene to the present moment.
void server_tick(Server *server);
// For changes that a person makes, which no call brings.
void server_set_camera(Server *server, const Camera *camera);
void server_set_rate(Server *server, double rate);
// The camera for a frame of this size, after any refit that is due.
Camera server_camera(Server *server, int width, int height);
// Whether scene time is passing.
bool server_running(const Server *server);
