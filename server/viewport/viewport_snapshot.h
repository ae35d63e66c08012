// The immutable frame that a viewport sees of a scene.
#pragma once

#include "server/viewport/viewport.h"

// As scene_snapshot(), at the viewport's size, with its margins, and without the objects that it
// hides. `camera` is NULL for the viewport's.
Frame *viewport_snapshot(const Viewport *viewport, Scene *scene, const Camera *camera,
                         const double *only, size_t *active_areas);
// Whether it may differ at another scene time.
bool frame_is_animated(const Scene *scene, const Frame *frame);
