// Runs render jobs on a back end. One thread creates, uses and destroys a renderer.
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

// Sets the job's outputs, and returns `drawn`. A frame that the GPU cannot draw is drawn on the
// CPU.
bool renderer_run(Renderer *renderer, RenderJob *job);

// The same as renderer_run(), in steps, between which one more job may be submitted.
void renderer_submit(Renderer *renderer, RenderJob *job);
// Blocks for at most so long, and says whether the GPU has done with the job.
bool renderer_wait(const Renderer *renderer, const RenderJob *job, double seconds);
bool renderer_complete(Renderer *renderer, RenderJob *job);
