// The scene as it runs: its clock, its recording or playback, and the changes that clients and
// users make to it.
#pragma once

#include "server/live/event_subscriptions.h"
#include "server/live/history.h"
#include "server/methods/control_list.h"
#include "server/record/player.h"
#include "server/record/recorder.h"
#include "server/viewport/leader_follower.h"

// See camera_auto_fit.c.
typedef struct AutoCamera {
    int64_t credit; // in the units of REFIT_COST
    int64_t last_cost;
    bool after_removal; // so the scene is half taken down
    double due;         // the wall time at which to see whether the scene moves, or infinite
} AutoCamera;

typedef struct LiveScene {
    Scene scene;
    Recorder *recorder; // or NULL
    uint64_t still_at;  // how much it had queued when nothing was found to move
    Player *player;     // or NULL
    History history;
    Events *events;
    uint64_t version; // rises with each change that the scene's own version misses
    Participants participants;
    AutoCamera auto_camera;
    CameraSetting home;         // the last that a program set, if it is `set`
    bool left_home;             // a user has moved the camera since
    Camera announced;           // as of the last `camera` event
    CameraMotion camera_motion; // of the scene's camera
    ListNode client_timelines;  // see live/timeline.h
    double resume_rate;         // of the clock or the player, while a user holds it
} LiveScene;

// It must be finished even if what follows fails.
void live_init(LiveScene *live, Events *events, int width, int height, bool for_playback);
// Takes over the file. The frame takes the recording's size unless it is `sized` already.
bool live_open_player(LiveScene *live, FILE *file, bool sized, Error *error);
// False if some of a recording was lost.
bool live_close_recording(LiveScene *live);
void live_finish(LiveScene *live);

// Brings the scene to the present moment.
void live_tick(LiveScene *live);
// The seconds until it should tick again.
double live_wait(const LiveScene *live);
// Before the subscriptions change.
void live_before_subscribe(LiveScene *live);

// Applies and records a prepared call that changes the scene, or sets its error. `result` may be
// NULL.
void live_apply(LiveScene *live, Call *call, const Incoming *incoming, MsgpackWriter *result);

void auto_camera_init(AutoCamera *auto_camera);
// After anything that may have set the scene moving.
void auto_camera_start_timer(LiveScene *live);
void auto_camera_before_call(LiveScene *live, const Call *call);
// Runs the timer; call it before the camera is used. A tick does so only for a recording, so that a
// server which nobody watches stays idle.
void auto_camera_refit_if_due(LiveScene *live);

// For changes that a user makes, which no call brings.
void live_set_rate(LiveScene *live, double rate);
// Raises the count of steps to at least this, for those that a client has made and not sent.
void live_skip_steps(LiveScene *live, uint64_t count);
// A slider's value is snapped to its steps, and a button counts a press.
bool live_set_control(LiveScene *live, Control control, Error *error);

// Rises whenever the picture may have changed, other than by time passing.
static inline uint64_t live_version(const LiveScene *live) {
    return live->scene.version + live->version;
}

// The scene is then on its way, and is not to be shown.
static inline bool live_seeking(const LiveScene *live) {
    return live->player && player_seeking(live->player);
}

// Whether scene time is passing.
static inline bool live_running(const LiveScene *live) {
    return live->scene.settings.clock.rate != 0 && (!live->player || live->player->rate != 0);
}
