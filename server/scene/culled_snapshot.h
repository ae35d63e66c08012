// Frustum and region culling: makes a Frame of the objects that the octree finds, as they are now.
#pragma once

#include "server/scene/scene.h"

// Both return NULL when memory runs out.

// The visible objects in the active areas. `only` narrows the view to a pixel, unless it is NULL.
Frame *scene_snapshot(Scene *scene, const Camera *camera, int width, int height, double scale,
                      const double *only, size_t *active_areas);
// The objects, visible or not, whose bounds `meets` accepts.
Frame *scene_gather(Scene *scene, bool (*meets)(void *context, const Bounds *bounds),
                    void *context);

// Places what has changed or moved on in the octree.
void scene_update_octree(Scene *scene);
