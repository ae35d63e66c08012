// The one camera, which programs set, people move, and the server fits until either does.
#pragma once

#include "server/live/world.h"

// For a picture of this size, after any refit that is due.
Camera world_camera(World *world, int width, int height);

// What a person does. A camera that no client could have set is ignored.
void world_move_camera(World *world, const Camera *camera);
void world_fit_camera(World *world, int width, int height);
// Goes back to the last camera that a program set, or else to the automatic one.
void world_restore_camera(World *world);

// After a call with these arguments has set it.
void world_note_program_camera(World *world, const Arg *args);
// Posts the `camera` event if it has moved.
void world_announce_camera(World *world);
