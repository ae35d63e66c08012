// Contexts that share their textures with the window's, so that a frame reaches it without leaving
// the GPU.
#pragma once

#include <stdbool.h>

// A texture of the window's, with a picture whose first row is its top. It is a counted block, and
// is drawn into again only once all its users have released it.
typedef struct SharedTexture {
    unsigned texture; // 0 until it is first drawn into
    int width, height;
} SharedTexture;

typedef struct SharedContexts SharedContexts;
struct GLFWwindow;

// These two are for the main thread. NULL if the display offers no such contexts. The textures go
// with the window; with NULL for it, the contexts share nothing.
SharedContexts *shared_create(struct GLFWwindow *window, bool software);
void shared_destroy(SharedContexts *shared);

bool shared_is_software(const SharedContexts *shared);
// Makes a context current on this thread, and returns it. NULL if all are in use. The process's
// first call loads GL's functions, and must be over before another starts.
void *shared_take(SharedContexts *shared);
void shared_return(SharedContexts *shared, void *context);
// A slide that nobody uses, with a new reference. NULL if there is none.
SharedTexture *shared_shared_texture(SharedContexts *shared);
