// Frame in, pixels out. One thread creates, uses and destroys a renderer.
#pragma once

#include "renderer/frame/backend.h"

// In the order of --backend's choices.
typedef enum BackendChoice { BACKEND_AUTO, BACKEND_GL, BACKEND_CPU } BackendChoice;

typedef struct Renderer Renderer;

// `options` may be NULL for the cpu back end.
Renderer *renderer_create(BackendChoice choice, int threads, const GlOptions *options,
                          Error *error);
void renderer_destroy(Renderer *renderer);
const char *renderer_backend(const Renderer *renderer);

// Draws into the back end's target. False when memory runs out, or the drawing is cancelled.
bool renderer_draw(Renderer *renderer, const Drawing *drawing, DrawStats *stats);
// Gives what was just drawn as a new image with straight alpha, and adds its time to the stats. The
// frame must still be there. False when memory runs out.
bool renderer_read(Renderer *renderer, Image *image, DrawStats *stats);

// The same in steps, between which one more frame may be drawn and sent. The delivery must not
// move, and whatever comes of it, its image and slide are the caller's to release.
bool renderer_send(Renderer *renderer, Delivery *delivery);
// Waits for at most so long, and says whether renderer_receive() would return at once.
bool renderer_arrived(const Renderer *renderer, const Delivery *delivery, double seconds);
// If this is false the GPU has failed, and the frame may be drawn again.
bool renderer_receive(Renderer *renderer, Delivery *delivery);
