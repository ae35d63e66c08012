// Pointing the camera at the scene.
#pragma once

#include "server/scene/scene.h"

// Holds the visible, live, world-space sprites.
Bounds scene_extent(Scene *scene);
// The view's box with its periodic images, or else the scene.
Bounds scene_fit_bounds(Scene *scene);
// Frames that from the camera's present direction.
void scene_fit(Scene *scene, Camera *camera, int width, int height);
// Refits only if the scene has outgrown the view or shrunk to a small part of it, or if the camera
// was never `fitted`. Returns whether it did.
bool scene_keep_in_view(Scene *scene, Camera *camera, bool fitted, int width, int height);
