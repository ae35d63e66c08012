// What a back end does: runs a plan's passes into a target of its own, and reads that back.
#pragma once

#include "renderer/frame/plan.h"
#include "renderer/image/image.h"

typedef struct DrawStats {
    size_t objects, sprites, draw_calls, upload_bytes;
    double seconds;
    bool sampled; // some rows were left out, for `most_rows`
} DrawStats;

typedef struct Backend Backend;

typedef struct GlOptions {
    int gpu;                       // counted round the machine's, or -1 for any
    struct SharedContexts *shared; // the window's contexts, or NULL
} GlOptions;

typedef enum Destination { TO_IMAGE, TO_WINDOW, TO_NOWHERE } Destination;

// A frame on its way from a back end. Whoever wants it sets the first three.
typedef struct Delivery {
    Destination destination;
    Image *image; // it may have no pixels if the frame goes nowhere
    DrawStats *stats;
    // For the window, the picture may stay on the GPU. It is then in this counted block, and the
    // image is a clear one of the same size, for whatever lies over it.
    struct SharedTexture *shared_texture;

    void *readback; // while it is under way
    bool translucent;
    double start;
} Delivery;

// All of a back end's functions are called on the thread that created it. Those that return bool
// are false if the frame needs more memory than there is, or more than the driver's limits allow.
struct Backend {
    // It sets the stats' `draw_calls` and `upload_bytes`, and `sprites` unless `receive` does. Also
    // false once cancelled.
    bool (*draw)(Backend *backend, const Plan *plan, DrawStats *stats);
    // At most once after a `draw`, whose plan it is given. The new image has the frame's size,
    // premultiplied colours, and what else the drawing asked for.
    bool (*read)(Backend *backend, const Plan *plan, Image *image);
    // One that draws in its own time has these three instead. `send` starts to read, and one more
    // frame may be drawn and sent before `receive` ends that. `arrived` waits for at most so long.
    bool (*send)(Backend *backend, const Plan *plan, Delivery *delivery);
    bool (*arrived)(const Delivery *delivery, double seconds);
    bool (*receive)(Backend *backend, Delivery *delivery);
    void (*destroy)(Backend *backend);
    const char *failure; // after a failure, what kept the frame from the GPU; or NULL
    bool lost;           // it can draw nothing more
};

// NULL when memory runs out.
Backend *cpu_backend_create(int threads);
// NULL, with the cause in `error`, if there is no usable OpenGL. With `hardware_only`, a software
// rasteriser does not count.
Backend *gl_backend_create(const GlOptions *options, bool hardware_only, Error *error);
