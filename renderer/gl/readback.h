// Asynchronous readback: copies the render target to a pixel buffer object, or to a texture of the
// window's, and sets a fence. The next frame can be submitted before the fence is waited for.
#pragma once

#include "renderer/frame/render_job.h"
#include "renderer/gl/render_target.h"

// `buffer` is the job's until it has no fence. It takes the GPU's count of sprites, which the basic
// path does not have, and then any pixels and depths. This makes the job's image, unless that goes
// nowhere. False when memory runs out.
bool readback_begin(GlBuffer *buffer, GlDevice *device, const RenderTarget *target,
                    const Plan *plan, const GlBuffer *visible_count, RenderJob *job);
// Blocks for at most so long, and says whether readback_end() would return at once.
bool readback_wait(const RenderJob *job, double seconds);
// Waits for the fence, and fills the image. False if the GPU failed, or its memory was given up
// meanwhile.
bool readback_end(const GlBuffer *buffer, GlDevice *device, RenderJob *job);
