// The listening sockets: one for TCP and one Unix socket.
#pragma once

#include "base/error.h"
#include "server/net/socket_handle.h"

typedef struct Listeners {
    SocketHandle tcp, local;
    char address[128];      // of the first that listens
    const char *bound_path; // the Unix socket's file, while it is ours
} Listeners;

// They must be zeroed before this, and closed after it.
void listeners_init(Listeners *listeners, uv_loop_t *loop);
// A host that is not loopback needs `beyond_loopback`.
bool listen_on_tcp(Listeners *listeners, const char *host, const char *port, bool beyond_loopback,
                   Error *error);
bool listen_on_path(Listeners *listeners, const char *path, Error *error);
void listeners_close(Listeners *listeners);

// HOST:PORT, or [HOST]:PORT for IPv6.
void format_address(const struct sockaddr_storage *address, char text[ADDRESS_SIZE]);
