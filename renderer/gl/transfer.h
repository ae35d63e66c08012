// Takes a frame from the target to where it is wanted. The GPU does that in its own time, so the
// next frame can be drawn before this one has arrived.
#pragma once

#include "renderer/frame/backend.h"
#include "renderer/gl/target.h"

// Zeroed, it is empty.
typedef struct Transfer {
    GpuBuffer buffer; // the count of sprites, then any pixels and depths
    GLsync fence;     // NULL unless a frame is on its way
    bool counted, has_pixels;
} Transfer;

// `shown` is the GPU's count of sprites, or NULL. It makes the delivery's image, unless that goes
// nowhere. False when memory runs out.
bool transfer_begin(Transfer *transfer, Gpu *gpu, const GpuTarget *target, const Plan *plan,
                    const GpuBuffer *shown, Delivery *delivery);
// Waits for at most so long, and says whether transfer_end() would return at once.
bool transfer_wait(const Transfer *transfer, double seconds);
void transfer_drop(Transfer *transfer);
// False if the GPU failed, or its memory was given up meanwhile.
bool transfer_end(Transfer *transfer, Gpu *gpu, Delivery *delivery);
