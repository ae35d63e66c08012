// Writes states of a scene as a recording, each as the calls that change the one before into it.
#pragma once

#include "base/error.h"
#include "server/scene/scene_state.h"

typedef struct Exporter Exporter;

// All states are seen through `camera`, and have the series of `present`, which is the last.
// Reference-counted, or NULL when memory runs out.
Exporter *exporter_create(Scene *present, const Camera *camera, double precision);
// For the earlier states, in order. It takes over the reference.
bool exporter_add(Exporter *exporter, const SceneState *state);

// From any one thread: the file's next bytes, as a reference-counted block. NULL when memory runs
// out.
uint8_t *exporter_next(Exporter *exporter, size_t *size);
// The bytes that it has given.
uint64_t exporter_offset(const Exporter *exporter);
bool exporter_ended(const Exporter *exporter);
