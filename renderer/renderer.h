// Frame in, pixels out. One thread creates, uses and destroys a renderer.
#pragma once

#include "renderer/backend.h"

// In the order of --backend's choices.
typedef enum BackendChoice { BACKEND_AUTO, BACKEND_GL, BACKEND_CPU } BackendChoice;

typedef struct Renderer Renderer;

Renderer *renderer_create(BackendChoice choice, int threads, Error *error);
void renderer_destroy(Renderer *renderer);
const char *renderer_backend(const Renderer *renderer);

// Gives a new image with straight alpha. False when memory runs out.
bool renderer_draw(Renderer *renderer, const Frame *frame, int supersample, bool depth,
                   Image *image, DrawStats *stats);
