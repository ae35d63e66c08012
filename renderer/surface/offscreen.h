// An OpenGL core context, 3.3 or later, that shows nothing. egl_context.c needs no display server
// for it. Where there is no EGL, hidden_window.c takes it from a window that never shows.
#pragma once

#include "base/error.h"

// Makes the process's one context current on this thread, and loads GL's functions. A GPU comes
// before a software rasteriser, which `hardware_only` refuses. `gpu` counts round the usable GPUs,
// or is -1 for any.
bool offscreen_init(bool hardware_only, int gpu, Error *error);
void offscreen_finish(void);

// Both are for the main thread: the first before the context is wanted, and the second every so
// often, unless a window runs there.
#ifdef SPRITECAST_HIDDEN_WINDOWS
void offscreen_prepare(void);
void offscreen_poll(void);
#else
static inline void offscreen_prepare(void) {}
static inline void offscreen_poll(void) {}
#endif
