// Puts a finished picture in the current context's back buffer. OpenGL 1.1 is enough for that, and
// works on any display, one forwarded by SSH included.
#pragma once

#include "renderer/image/image.h"
#include "renderer/surface/shared_context.h"

typedef struct Presenter Presenter;

// For GLFW's current context. NULL if that has no OpenGL, or memory runs out. It is
// reference-counted.
Presenter *presenter_create(void);
bool presenter_is_software(const Presenter *presenter);
// Fills a buffer of this size with the texture, which may be NULL, and composites the image over
// it.
void presenter_draw(const Presenter *presenter, const SharedTexture *shared_texture,
                    const Image *image, int width, int height);
// Returns once the GPU has done with all that was drawn.
void presenter_wait(const Presenter *presenter);
