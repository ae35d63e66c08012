// What the two libuv loops have in common.
#pragma once

#include <uv.h>

static inline void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

// Closes the handles that are left, and then the loop.
static inline void event_loop_finish(uv_loop_t *loop) {
    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}
