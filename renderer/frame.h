// All that a picture depends on. A frame is a counted block, and never changes once it is shared.
#pragma once

#include "base/vector.h"
#include "renderer/camera.h"

typedef struct Frame {
    double time;
    Camera camera;
    int width, height;
    uint32_t background;
    VECTOR(Object) objects; // settled, in any order; the frame holds a reference to each
} Frame;

// NULL when memory runs out.
Frame *frame_create(void);
// False when memory runs out.
bool frame_add(Frame *frame, Object object);
size_t frame_rows(const Frame *frame);
