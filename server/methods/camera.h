// The camera, as the `camera` call gives and takes it.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/scene/scene.h"

// The camera as the `camera` call returns it.
void write_camera(MsgpackWriter *writer, const Camera *camera);
// The same, in a map that `more` keys follow.
void write_camera_keys(MsgpackWriter *writer, const Camera *camera, size_t more);
// The keys of a `camera` call that gives the settings' view in a picture of any size.
// With `as_stored`, the call aims at no sprite and leaves an automatic camera so.
void write_settings_view(MsgpackWriter *writer, const SceneSettings *settings, bool as_stored);
// Changes a camera as these keys of a `camera` call would, in a picture of this size. The scene
// stays as it is.
bool camera_from_args(Scene *scene, const Arg *args, int width, int height, Camera *camera,
                      Error *error);
// Whether the call does more than ask.
bool camera_call_sets(const Arg *args);
