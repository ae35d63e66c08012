#include "base/platform/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int close_keeping_errno(int stream) {
    int cause = errno;
    if (stream >= 0)
        close(stream);
    errno = cause;
    return -1;
}

static int connect_to(const void *address, socklen_t size, int flags) {
    const struct sockaddr *target = address;
    int stream = socket(target->sa_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    return stream >= 0 && connect(stream, target, size) ? close_keeping_errno(stream) : stream;
}

const char *socket_path(const char *address) {
    size_t length = strlen(UNIX_PREFIX);
    return strncmp(address, UNIX_PREFIX, length) ? NULL : address + length;
}

static bool unix_address(struct sockaddr_un *address, const char *path) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    return snprintf(address->sun_path, sizeof address->sun_path, "%s", path) <
           (int)sizeof address->sun_path;
}

static bool is_stale(const struct sockaddr_un *address) {
    struct stat found;
    if (lstat(address->sun_path, &found) || !S_ISSOCK(found.st_mode))
        return false;
    int stream = connect_to(address, sizeof *address, SOCK_NONBLOCK);
    close_keeping_errno(stream);
    return stream < 0 && errno == ECONNREFUSED;
}

intptr_t socket_bind_private(const char *path) {
    struct sockaddr_un address;
    if (!unix_address(&address, path))
        return -1;
    if (is_stale(&address))
        unlink(path);
    int stream = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    // Linux gives the file the socket's own mode, so it is never open to others.
    if (stream < 0 || fchmod(stream, S_IRUSR | S_IWUSR) ||
        bind(stream, (const struct sockaddr *)&address, sizeof address))
        return close_keeping_errno(stream);
    return stream;
}

void socket_avoid_pacing(intptr_t socket) {
    setsockopt((int)socket, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

PeerState socket_peer_state(intptr_t socket) {
    struct pollfd state = {.fd = (int)socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) != 1)
        return PEER_OPEN;
    return state.revents & (POLLHUP | POLLERR) ? PEER_GONE : PEER_DONE_SENDING;
}

intptr_t socket_connect(const char *address) {
    if (socket_path(address)) {
        struct sockaddr_un local;
        bool fits = unix_address(&local, socket_path(address));
        return fits ? connect_to(&local, sizeof local, 0) : -1;
    }
    const char *port = strrchr(address, ':');
    int brackets = *address == '[';
    char host[80];
    struct addrinfo *found;
    snprintf(host, sizeof host, "%.*s", (int)(port - address) - 2 * brackets, address + brackets);
    if (getaddrinfo(host, port + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found))
        return -1;
    int stream = connect_to(found->ai_addr, found->ai_addrlen, 0);
    freeaddrinfo(found);
    return stream;
}

bool socket_send(intptr_t socket, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        ssize_t sent = send((int)socket, bytes, (size_t)(end - bytes), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += sent < 0 ? 0 : sent;
    }
    return true;
}

bool socket_hang_up(intptr_t socket) {
    bool quiet = !shutdown((int)socket, SHUT_WR) && recv((int)socket, &(char){0}, 1, 0) == 0;
    close_keeping_errno((int)socket);
    return quiet;
}
