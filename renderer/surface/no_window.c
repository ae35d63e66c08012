// Stands in for window.c in a build without GLFW. No window opens, so nothing else here is reached.
#include "renderer/surface/window.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

Window *window_open(int width, int height, void (*wake)(void *), void *context, Error *error) {
    error_set(error, ERROR_UNSUPPORTED, "this server was built without windows");
    return NULL;
}

// clang-format off
SharedContext *window_share(Window *window, bool hardware_only) { abort(); }
void window_run(Window *window) { abort(); }
void window_close(Window *window) { abort(); }
bool window_stop(Window *window, double patience) { abort(); }
WindowState window_state(Window *window) { abort(); }
bool window_next_input(Window *window, Input *input) { abort(); }
void window_show(Window *window, const Image *image, const SharedTexture *shared_texture, const char *title) { abort(); }
void window_toggle_full_screen(Window *window) { abort(); }
void window_copy(Window *window, const char *text) { abort(); }
// clang-format on
