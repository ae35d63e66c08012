// Frame in, pixels out. One thread creates, uses and destroys a renderer.
#pragma once

#include "renderer/frame/backend.h"

// In the order of --backend's choices.
typedef enum BackendChoice { BACKEND_AUTO, BACKEND_GL, BACKEND_CPU } BackendChoice;

typedef struct Renderer Renderer;

Renderer *renderer_create(BackendChoice choice, int threads, Error *error);
void renderer_destroy(Renderer *renderer);
const char *renderer_backend(const Renderer *renderer);

// Draws into the back end's target. False when memory runs out, or the drawing is cancelled.
bool renderer_draw(Renderer *renderer, const Drawing *drawing, DrawStats *stats);
// Gives what was just drawn as a new image with straight alpha, and adds its time to the stats. The
// frame must still be there. False when memory runs out.
bool renderer_read(Renderer *renderer, Image *image, DrawStats *stats);
