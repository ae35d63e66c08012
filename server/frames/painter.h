// A render thread. It draws one shot at a time, and may start on the next while a GPU still works
// on the last.
#pragma once

#include "renderer/renderer.h"
#include "server/frames/shot.h"

typedef struct PainterOptions {
    BackendChoice backend;
    int threads;
    GlOptions gl;
    void (*wake)(void *context); // called from the render thread when a shot is finished, or it is
                                 // no longer busy
    void *context;
} PainterOptions;

typedef struct Painter Painter;

Painter *painter_create(const PainterOptions *options, Error *error);
void painter_destroy(Painter *painter);
const char *painter_backend(const Painter *painter);
// The shot is the painter's until it is `finished`. Another may be started once this is not busy.
void painter_start(Painter *painter, Shot *shot);
bool painter_busy(Painter *painter);
