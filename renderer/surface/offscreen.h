// An OpenGL core context, 3.3 or later, that shows nothing. egl_context.c needs no display server
// for it. Where there is no EGL, hidden_window.c takes it from a window that never shows.
#pragma once

#include "base/error.h"

typedef struct Offscreen {
    void *context;
} Offscreen;

// Makes a context current on this thread. The process's first call chooses the device for all, and
// loads GL's functions; it must be over before another starts. A GPU comes before a software
// rasteriser, which `hardware_only` refuses. `gpu` counts round the usable GPUs, or is -1 for any.
bool offscreen_init(Offscreen *offscreen, bool hardware_only, int gpu, Error *error);
void offscreen_finish(Offscreen *offscreen);

// Both are for the main thread: the first before any context is wanted, and the second every so
// often, unless a window runs there.
#ifdef SPRITECAST_HIDDEN_WINDOWS
void offscreen_prepare(void);
void offscreen_poll(void);
#else
static inline void offscreen_prepare(void) {}
static inline void offscreen_poll(void) {}
#endif
