// Clients that keep a mirror of their scene, for `drop` and `reconnect`. The mirror follows this
// server's clock, and the client says at what scene time it has applied its calls. They apply at
// that time here too, so that both sides find the same rows expired.
//
// It is all private. The client sends a `hello` notification with `_time` before such calls, and
// with `_steps`, a least count of steps, and `_stale`, for the HUD. It is then sent `_clock`
// events.
#pragma once

#include "server/live/hud_stats.h"
#include "server/live/live_scene.h"

// Zeroed but for its connection, it keeps no mirror.
typedef struct MirroredClient {
    ListNode link;
    Connection *connection;
    double time;
    double told_at; // the moment of its last `_clock`
    bool behind;    // somebody else has set the clock since then
    bool stale;
} MirroredClient;

typedef struct MirroredClients {
    ListNode clients;
    LiveScene *live;
    HudStats *hud_stats;
    Clock announced;
    bool any_behind;
} MirroredClients;

void mirrored_init(MirroredClients *all, LiveScene *live, HudStats *hud_stats);
void mirrored_hello(MirroredClients *all, MirroredClient *client, const Arg *args);
void mirrored_leave(MirroredClients *all, MirroredClient *client);

// Around every change that any client makes.
void mirrored_before_call(MirroredClients *all, const MirroredClient *client);
void mirrored_after_call(MirroredClients *all, MirroredClient *client);
// After anything else that may have set the clock.
void mirrored_announce_clock(MirroredClients *all);

// What a mirror needs to know on connecting: {time, rate, steps, objects, playing}.
void write_scene_summary(MsgpackWriter *writer, const LiveScene *live);
