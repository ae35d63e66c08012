// libuv's handles: one for a TCP or Unix socket, and how a loop closes them.
#pragma once

#include <uv.h>

enum { ADDRESS_SIZE = 80 }; // of an address as text

typedef union SocketHandle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t local;
} SocketHandle;

static inline intptr_t socket_number(const SocketHandle *socket) {
    uv_os_fd_t number = {0};
    uv_fileno(&socket->handle, &number);
    return (intptr_t)number;
}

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
