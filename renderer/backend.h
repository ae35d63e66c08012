// What a back end does: fills an image from a plan.
#pragma once

#include "renderer/image.h"
#include "renderer/plan.h"

typedef struct DrawStats {
    size_t objects, sprites, draw_calls, upload_bytes;
    double seconds;
} DrawStats;

typedef struct Backend Backend;

// All of a back end's functions are called on the thread that created it.
struct Backend {
    // The image has the plan's size, and gets premultiplied colours. It sets the stats' `sprites`,
    // `draw_calls` and `upload_bytes`. False if the frame needs more memory than there is, or more
    // than the driver's limits allow.
    bool (*draw)(Backend *backend, const Plan *plan, Image *image, DrawStats *stats);
    void (*destroy)(Backend *backend);
};

// NULL when memory runs out.
Backend *cpu_backend_create(int threads);
// NULL, with the cause in `error`, if there is no usable OpenGL. With `hardware_only`, a software
// rasteriser does not count.
Backend *gl_backend_create(bool hardware_only, Error *error);
