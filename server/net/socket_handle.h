// A libuv handle for a TCP or Unix socket, and an address as text.
#pragma once

#include <uv.h>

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

enum { ADDRESS_SIZE = 80 };

// HOST:PORT, or [HOST]:PORT for IPv6.
void format_address(const struct sockaddr_storage *address, char text[ADDRESS_SIZE]);
