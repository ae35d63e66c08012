// An OpenGL 3.3 core context that needs no window and no display server.
#pragma once

#include "base/error.h"

typedef struct Egl {
    void *display, *context;
} Egl;

// Makes the context current on this thread and loads GL's functions. A GPU comes before a software
// rasteriser, which `hardware_only` refuses.
bool egl_init(Egl *egl, bool hardware_only, Error *error);
void egl_finish(Egl *egl);
