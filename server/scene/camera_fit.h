// Fitting a camera to the scene's bounds, and the automatic camera.
//
// The automatic camera has hysteresis. The scene's settings hold its last *refit*, and a picture
// uses that for as long as it still frames the scene. Taking a picture never stores a refit.
#pragma once

#include "server/scene/scene.h"

// The least time between the refits of a scene that changes with no step marks.
#define REFIT_SECONDS 0.1
// What a refit costs, in about nanoseconds: in itself, for each object, and for each moving row.
enum { REFIT_COST = 2048, REFIT_OBJECT_COST = 512, REFIT_MOVING_ROW_COST = 16 };

// Holds the visible, live, world-space sprites.
Bounds scene_extent(Scene *scene);
// The view's box with its periodic images, or else the scene.
Bounds scene_fit_bounds(Scene *scene);
// Frames that from the camera's present direction.
void scene_fit(Scene *scene, Camera *camera, int width, int height);
// The narrowest shape of picture in which a camera that was just fitted shows all that it framed.
double fitted_aspect(Scene *scene, const Camera *camera, int width, int height);
// Refits only if the scene has outgrown the view or shrunk to a small part of it, or if the camera
// was never `fitted`. Returns whether it did.
bool scene_keep_in_view(Scene *scene, Camera *camera, bool fitted, int width, int height);
// Stores the automatic camera as it is now seen. Returns whether that changed the settings.
bool scene_refit(Scene *scene);
// Makes the camera automatic, with the present one as its last refit, unless that is the default.
void scene_resume_automatic(Scene *scene);
