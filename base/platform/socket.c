// The part of socket.h that BSD sockets and Winsock share.
#include "base/platform/socket.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

#ifdef _WIN32
#define SHUT_WR SD_SEND
#else
#include <unistd.h>
#define closesocket close
#endif

const char *socket_path(const char *address) {
    size_t length = strlen(UNIX_PREFIX);
    return strncmp(address, UNIX_PREFIX, length) ? NULL : address + length;
}

Endpoint socket_endpoint(const char *address) {
    const char *colon = strrchr(address, ':');
    int brackets = *address == '[';
    Endpoint endpoint = {.port = colon + 1};
    snprintf(endpoint.host, sizeof endpoint.host, "%.*s", (int)(colon - address) - 2 * brackets,
             address + brackets);
    return endpoint;
}

void socket_end_sending(intptr_t socket) {
    shutdown((uv_os_sock_t)socket, SHUT_WR);
}

void socket_close(intptr_t socket) {
    const int cause = errno;
    closesocket((uv_os_sock_t)socket);
    errno = cause;
}

void socket_avoid_pacing(intptr_t socket) {
#ifdef __linux__
    setsockopt((int)socket, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
#endif
    (void)socket;
}

void socket_acknowledge(intptr_t socket) {
#ifdef __linux__
    setsockopt((int)socket, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
#endif
    (void)socket;
}

bool socket_send(intptr_t socket, const char *bytes, size_t size) {
    errno = ECONNRESET; // Winsock sets none
    for (const char *end = bytes + size; bytes < end;) {
        const int count = end - bytes < INT_MAX ? (int)(end - bytes) : INT_MAX;
        const ssize_t sent = send((uv_os_sock_t)socket, bytes, count, 0);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += sent < 0 ? 0 : sent;
    }
    return true;
}

bool socket_hang_up(intptr_t socket) {
    const uv_os_sock_t stream = (uv_os_sock_t)socket;
    const bool quiet = !shutdown(stream, SHUT_WR) && recv(stream, &(char){0}, 1, 0) == 0;
    socket_close(socket);
    return quiet;
}
