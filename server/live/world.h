// The scene as it runs: its clock, its recording or playback, and the changes that clients and
// people make to it.
#pragma once

#include "server/live/events.h"
#include "server/methods/controls.h"
#include "server/record/player.h"
#include "server/record/recorder.h"

// The camera as people and programs have left it. See live/camera.h.
typedef struct Viewpoint {
    Camera home; // the last that a program set, if `has_home`
    double home_aspect;
    bool has_home;
    Camera announced; // as of the last `camera` event
    uint64_t moves;   // by people
    double moved_at;
} Viewpoint;

typedef struct World {
    Scene scene;
    Recorder *recorder; // or NULL
    uint64_t still_at;  // how much it had queued when nothing was found to move
    Player *player;     // or NULL
    Events *events;
    uint64_t version; // rises with each change that the scene's own version misses
    Viewpoint viewpoint;
    Link offers;        // of timelines; see live/timeline.h
    double resume_rate; // of the clock or the player, while a person holds it
} World;

// It must be finished even if what follows fails.
void world_init(World *world, Events *events, int width, int height, bool for_playback);
// The frame takes the recording's size unless it is `sized` already.
bool world_open_player(World *world, const char *path, bool sized, Error *error);
// False if some of a recording was lost.
bool world_close_recording(World *world);
void world_finish(World *world);

// Brings the scene to the present moment.
void world_tick(World *world);
// The seconds until it should tick again.
double world_wait(const World *world);
// Before the events that are heard change.
void world_will_be_heard(World *world);

// For changes that a person makes, which no call brings.
void world_set_rate(World *world, double rate);
// A slider's value is snapped to its steps, and a button counts a press.
bool world_set_control(World *world, Control control, Error *error);

// Rises whenever the picture may have changed, other than by time passing.
static inline uint64_t world_version(const World *world) {
    return world->scene.version + world->version;
}

// The scene is then on its way, and is not to be shown.
static inline bool world_seeking(const World *world) {
    return world->player && player_seeking(world->player);
}

// Whether scene time is passing.
static inline bool world_running(const World *world) {
    return world->scene.stage.clock.rate != 0 && (!world->player || world->player->rate != 0);
}
