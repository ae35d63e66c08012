// When the automatic cameras store a refit (see scene/camera_fit.h): before a call that replaces
// what may have been a finished frame, and on a timer while a scene that moves by itself is
// watched or recorded. A token bucket holds the cost to a small share of that of the calls.
#pragma once

#include "protocol/message.h"
#include "server/viewport/leader_follower.h"

typedef struct AutoCamera {
    int64_t credit; // in the units of REFIT_COST
    int64_t last_cost;
    bool after_removal; // so the scene is half taken down
    double due;         // the wall time at which to see whether the scene moves, or infinite
} AutoCamera;

void auto_camera_init(AutoCamera *auto_camera);
// After anything that may have set the scene moving.
void auto_camera_start_timer(AutoCamera *auto_camera, const Scene *scene);

// Each returns whether the scene's camera was refitted, which a recording must then hold.

// Before a call is applied.
bool auto_camera_before_call(AutoCamera *auto_camera, Scene *scene, Participants *participants,
                             const Call *call);
// Once `due` has come.
bool auto_camera_on_timer(AutoCamera *auto_camera, Scene *scene, Participants *participants);
