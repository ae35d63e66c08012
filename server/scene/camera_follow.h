// The sprite that the camera follows. It keeps to that sprite as rows are numbered anew, and stays
// where it was when the sprite goes. None of this depends on when pictures are taken.
#pragma once

#include "server/scene/row_removal.h"
#include "server/scene/scene.h"

// Moves a camera so that its target is on a point. False, with no move, if it cannot look there.
bool camera_aim(Camera *camera, const double point[3]);
// The same for a sprite, or where that expired. It does nothing for a
// row that is missing or has no finite place, and then returns false.
bool camera_follow(Camera *camera, const Sprites *sprites, size_t row, double time);
// The same for the sprite that the camera follows, if there is one.
void scene_follow(const Scene *scene, Camera *camera);

// Takes over `id`, which is NULL to follow nothing.
void follow_set(SceneSettings *settings, const Text *id, size_t row);
// Whether it follows a sprite that exists and has not expired.
bool follow_is_live(const Scene *scene);
// So that a camera which is about to be set can leave the place where its sprite expired.
void follow_end_if_expired(Scene *scene);

// The followed and the tracked row of this object. An edit that moves them says so once it is
// committed.
TrackedRows followed_rows(const Scene *scene, const Node *node);
void follow_renumber(Scene *scene, const Node *node, TrackedRows tracked);
// After a change that may have touched the followed object. `before` is the settings' camera as
// scene_follow() gave it until then.
void follow_update(Scene *scene, const Camera *before);
