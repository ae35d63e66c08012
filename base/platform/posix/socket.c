#include "base/platform/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

enum { UNIX_BUFFER = 1 << 20 };

static int close_keeping_errno(int stream) {
    int cause = errno;
    if (stream >= 0)
        close(stream);
    errno = cause;
    return -1;
}

static int connect_to(const void *address, socklen_t size, int flags) {
    const struct sockaddr *target = address;
    int stream = socket(target->sa_family, SOCK_STREAM, 0);
    if (stream >= 0)
        fcntl(stream, F_SETFL, flags);
    return stream >= 0 && connect(stream, target, size) ? close_keeping_errno(stream) : stream;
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
    int stream = connect_to(address, sizeof *address, O_NONBLOCK);
    close_keeping_errno(stream);
    return stream < 0 && errno == ECONNREFUSED;
}

intptr_t socket_bind_private(const char *path) {
    struct sockaddr_un address;
    if (!unix_address(&address, path))
        return -1;
    if (is_stale(&address))
        unlink(path);
    int stream = socket(AF_UNIX, SOCK_STREAM, 0);
    // macOS gives it 8 kB. The sockets that it accepts inherit these.
    setsockopt(stream, SOL_SOCKET, SO_RCVBUF, &(int){UNIX_BUFFER}, sizeof(int));
    setsockopt(stream, SOL_SOCKET, SO_SNDBUF, &(int){UNIX_BUFFER}, sizeof(int));
    // The file is never open to others. No other thread makes files this early.
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    bool bound = stream >= 0 && !bind(stream, (const struct sockaddr *)&address, sizeof address);
    umask(mask);
    return bound ? stream : close_keeping_errno(stream);
}

int socket_listen(intptr_t socket, int backlog) {
    return listen((int)socket, backlog) ? uv_translate_sys_error(errno) : 0;
}

int socket_accept(intptr_t listener, intptr_t *accepted) {
    *accepted = accept((int)listener, NULL, NULL);
    if (*accepted < 0)
        return uv_translate_sys_error(errno);
    fcntl((int)*accepted, F_SETFD, FD_CLOEXEC);
    return 0;
}

void socket_end_sending(intptr_t socket) {
    shutdown((int)socket, SHUT_WR);
}

void socket_close(intptr_t socket) {
    close((int)socket);
}

#ifdef __linux__
void socket_avoid_pacing(intptr_t socket) {
    setsockopt((int)socket, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

void socket_acknowledge(intptr_t socket) {
    setsockopt((int)socket, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

PeerState socket_peer_state(intptr_t socket) {
    struct pollfd state = {.fd = (int)socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) != 1)
        return PEER_OPEN;
    return state.revents & (POLLHUP | POLLERR) ? PEER_GONE : PEER_DONE_SENDING;
}
#else
void socket_avoid_pacing(intptr_t socket) {
    (void)socket;
}

void socket_acknowledge(intptr_t socket) {
    (void)socket;
}

// Here POLLHUP means only that the peer has ended its own side. An empty send tells the rest.
PeerState socket_peer_state(intptr_t socket) {
    struct pollfd state = {.fd = (int)socket, .events = POLLIN};
    if (poll(&state, 1, 0) != 1 || !(state.revents & (POLLHUP | POLLERR)))
        return PEER_OPEN;
    return send((int)socket, "", 0, 0) < 0 && errno != EAGAIN ? PEER_GONE : PEER_DONE_SENDING;
}
#endif

intptr_t socket_connect(const char *address) {
    if (socket_path(address)) {
        struct sockaddr_un local;
        bool fits = unix_address(&local, socket_path(address));
        return fits ? connect_to(&local, sizeof local, 0) : -1;
    }
    Endpoint endpoint = socket_endpoint(address);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    if (getaddrinfo(endpoint.host, endpoint.port, &hints, &found))
        return -1;
    int stream = connect_to(found->ai_addr, found->ai_addrlen, 0);
    freeaddrinfo(found);
    return stream;
}

bool socket_send(intptr_t socket, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        ssize_t sent = send((int)socket, bytes, (size_t)(end - bytes), 0);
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
