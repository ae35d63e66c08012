// Writes a SceneState as ordinary calls. Applied in order to an empty scene, they give one that
// answers `get` and is drawn as the original is, at any later time and after any further calls.
#pragma once

#include "server/methods/control_list.h"
#include "server/methods/encoder/call_writer.h"
#include "server/scene/scene_state.h"

// All are false if the sink refuses or memory runs out. Only one message exists at a time, and it
// holds at most one block of an object's rows, or one texture or mesh.
bool encode_state(const SceneState *state, CallSink sink);

// What encode_state() writes, in its order, for callers that need only some.
// The clock, the step count, the view, the controls and the series.
bool encode_settings(const SceneState *state, CallSink sink);
bool encode_asset(const AssetState *asset, CallSink sink);
bool encode_object(const ObjectState *object, CallSink sink);
bool encode_camera(const SceneState *state, CallSink sink);

// Smaller pieces, for a scene that is not empty.
bool encode_clock(const SceneState *state, CallSink sink);
// The last `step` again. It also marks the trails of the objects that are there.
bool encode_step(const SceneSettings *settings, CallSink sink);
// `keys` has a bit for each key to write.
bool encode_view(const ViewSettings *view, uint64_t keys, CallSink sink);
// `key` is one of those of `remove`.
bool encode_remove(int key, Text id, CallSink sink);
bool encode_control(const Control *control, CallSink sink);
// In calls of at most `part_samples`.
bool encode_series(const Series *series, bool replace, size_t part_samples, CallSink sink);
// Two entries of a map: `steps` and `values`.
void write_samples(MsgpackWriter *writer, const Sample *samples, size_t count);
// A part has at most `part_rows` rows, which is a power of two up to BLOCK_ROWS. `in_place`, the
// object is drawn in the same order as the one that it replaces.
bool encode_object_in_parts(const ObjectState *object, size_t part_rows, bool in_place,
                            CallSink sink);
