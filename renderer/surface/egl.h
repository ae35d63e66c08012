// An OpenGL core context, 3.3 or later, that needs no window and no display server.
#pragma once

#include "base/error.h"

typedef struct Egl {
    void *context;
} Egl;

// Makes a context current on this thread. The process's first call chooses the device for all, and
// loads GL's functions; it must be over before another starts. A GPU comes before a software
// rasteriser, which `hardware_only` refuses. `gpu` counts round the usable GPUs, or is -1 for any.
bool egl_init(Egl *egl, bool hardware_only, int gpu, Error *error);
void egl_finish(Egl *egl);
