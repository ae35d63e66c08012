// What a back end does: runs each view's passes into its render target, and gives the last to a
// job.
#pragma once

#include "renderer/frame/plan.h"
#include "renderer/frame/render_job.h"

typedef struct Backend Backend;

typedef struct GlOptions {
    int gpu;                      // counted round the machine's, or -1 for any
    struct SharedContext *shared; // a context that shares the window's textures, or NULL
} GlOptions;

// All of a back end's functions are called on the thread that created it.
struct Backend {
    // Draws the plan's inputs, and then the plan. Gives the job that picture with premultiplied
    // colours, what else its drawing asks for, the count of its sprites, and those of all the draw
    // calls and uploads. False if it is cancelled, or needs more memory than there is or than the
    // driver allows. Either way the outputs are the caller's to release.
    bool (*submit)(Backend *backend, const Plan *plan, RenderJob *job);
    // If `submit` leaves a fence in the job, its outputs are valid only after `complete`, which is
    // false if the GPU failed. One more job may be submitted before that. `wait` blocks for at most
    // so long, and says whether `complete` would return at once.
    bool (*wait)(const RenderJob *job, double seconds);
    bool (*complete)(Backend *backend, RenderJob *job);
    void (*destroy)(Backend *backend);
    const char *failure; // what kept the last frame from the GPU, or NULL
    bool lost;           // it can draw nothing more
};

// NULL when memory runs out.
Backend *cpu_backend_create(int threads);
// Its threads, for other work between its frames. NULL gives NULL.
struct ThreadPool *cpu_backend_pool(Backend *cpu);
// A process has at most one. NULL, with the cause in `error`, if there is no usable OpenGL. Unless
// `rival_threads` is 0, it must also be faster than the cpu back end with so many threads.
Backend *gl_backend_create(const GlOptions *options, int rival_threads, Error *error);
