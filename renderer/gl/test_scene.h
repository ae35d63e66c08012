// Random sprites that fill a picture, for the tests that run when the gl back end starts.
#pragma once

#include "renderer/frame/backend.h"

// No two objects of a scene have the same count. Sizes are in pixels.
typedef struct TestObject {
    size_t count;
    ChunkType type;
    Style style;
} TestObject;

// NULL when memory runs out.
Frame *test_scene_create(int width, int height, const TestObject *objects, size_t count);
// Runs the job to its end.
bool test_scene_draw(Backend *backend, const Plan *plan, RenderJob *job);
