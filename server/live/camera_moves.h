// Camera moves in the running scene. A leader's, or a plain client's, move the scene's camera, and
// are recorded and announced. Anyone else's change only their own viewport.
#pragma once

#include "server/live/live_scene.h"

// A camera that no client could have set is ignored.
void live_move_camera(LiveScene *live, Participant *participant, const Camera *camera);
void live_fit_camera(LiveScene *live, Participant *participant, Scene *shown);
// Goes back to the last camera that a program set, or else to the automatic one.
void live_restore_camera(LiveScene *live, Participant *participant);
// The user's camera becomes the scene's.
void live_take_lead(LiveScene *live, Participant *participant);

// After a call has set it. `args` are those of the last `camera` in it.
void live_on_camera_call(LiveScene *live, const Call *call, const Arg *args);
// Posts the `camera` event if it has moved.
void live_announce_camera(LiveScene *live);
