// The one camera, which programs set, people move, and the server fits until either does.
#pragma once

#include "server/live/live_scene.h"

// For a picture of this size, after any refit that is due.
Camera live_camera(LiveScene *live, int width, int height);

// What a person does. A camera that no client could have set is ignored.
void live_move_camera(LiveScene *live, const Camera *camera);
void live_fit_camera(LiveScene *live, int width, int height);
// Goes back to the last camera that a program set, or else to the automatic one.
void live_restore_camera(LiveScene *live);

// After a call with these arguments has set it.
void live_note_program_camera(LiveScene *live, const Arg *args);
// Posts the `camera` event if it has moved.
void live_announce_camera(LiveScene *live);
