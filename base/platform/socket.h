// What the server needs of sockets beyond its event loop. A failure gives -1 or false, and sets
// errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UNIX_PREFIX "unix:"

typedef enum PeerState { PEER_OPEN, PEER_DONE_SENDING, PEER_GONE } PeerState;

typedef struct Endpoint {
    char host[80];
    const char *port; // within the address
} Endpoint;

// The parts of HOST:PORT or [HOST]:PORT.
Endpoint socket_endpoint(const char *address);
// The PATH of unix:PATH, or NULL for any other address.
const char *socket_path(const char *address);
// A Unix socket that only this user can connect to, once it listens. It takes the place of a socket
// that nobody listens on, and of no other file. Windows has none.
intptr_t socket_bind_private(const char *path);
// These two return 0 or a libuv error. A listener that does not block gives UV_EAGAIN.
int socket_listen(intptr_t socket, int backlog);
int socket_accept(intptr_t listener, intptr_t *accepted);
void socket_end_sending(intptr_t socket);
// It leaves errno as it was.
void socket_close(intptr_t socket);
// For a TCP listener on loopback, where pacing what is sent can only slow it.
void socket_avoid_pacing(intptr_t socket);
// Acknowledges at once what a TCP socket has received, on a system that can be asked to. A sender
// that uses Nagle's algorithm holds back its last small messages until then.
void socket_acknowledge(intptr_t socket);
// It sees past bytes that are not yet read. A TCP peer that has closed is only DONE_SENDING until
// something is sent to it.
PeerState socket_peer_state(intptr_t socket);

// A blocking connection to HOST:PORT or unix:PATH.
intptr_t socket_connect(const char *address);
bool socket_send(intptr_t socket, const char *bytes, size_t size);
// Ends the sending side, waits for the peer to end its own, and closes. False if it sent anything.
bool socket_hang_up(intptr_t socket);
