// The gl back end's context when there is a window. It shares its textures with the window's own,
// so that a frame reaches the screen without leaving the GPU.
#pragma once

#include <stdbool.h>

// A texture of the window's, with a picture whose first row is its top. It is reference-counted,
// and is drawn into again only once all its users have released it.
typedef struct SharedTexture {
    unsigned texture; // 0 until it is first drawn into
    int width, height;
} SharedTexture;

typedef struct SharedContext SharedContext;
struct GLFWwindow;

// These two are for the main thread. NULL if the display offers no such context. The textures go
// with the window; with NULL for it, the context shares nothing.
SharedContext *shared_context_create(struct GLFWwindow *window, bool software);
void shared_context_destroy(SharedContext *shared);

// The rest are for one render thread.
bool shared_context_is_software(const SharedContext *shared);
// Makes it current on this thread, and loads GL's functions.
bool shared_context_bind(const SharedContext *shared);
void shared_context_unbind(void);
// A texture that nobody uses, with a new reference. NULL if there is none.
SharedTexture *shared_context_free_texture(const SharedContext *shared);
