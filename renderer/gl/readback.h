// Takes a frame from the target to where it is wanted. The GPU does that in its own time, so the
// next frame can be drawn before this one has arrived.
#pragma once

#include "renderer/frame/backend.h"
#include "renderer/gl/render_target.h"

// Zeroed, it is empty.
typedef struct Readback {
    GlBuffer buffer; // the count of sprites, then any pixels and depths
    GLsync fence;    // NULL unless a frame is on its way
    bool counted, has_pixels;
} Readback;

// `shown` is the GPU's count of sprites, or NULL. It makes the delivery's image, unless that goes
// nowhere. False when memory runs out.
bool readback_begin(Readback *readback, GlDevice *device, const RenderTarget *target,
                    const Plan *plan, const GlBuffer *shown, Delivery *delivery);
// Waits for at most so long, and says whether readback_end() would return at once.
bool readback_wait(const Readback *readback, double seconds);
void readback_drop(Readback *readback);
// False if the GPU failed, or its memory was given up meanwhile.
bool readback_end(Readback *readback, GlDevice *device, Delivery *delivery);
