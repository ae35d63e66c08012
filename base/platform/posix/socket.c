#include "base/platform/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

enum { UNIX_BUFFER = 1 << 20 };

static int close_and_fail(int stream) {
    socket_close(stream);
    return -1;
}

static int connect_to(const void *address, socklen_t size, int flags) {
    const struct sockaddr *target = address;
    int stream = socket(target->sa_family, SOCK_STREAM, 0);
    if (stream >= 0)
        fcntl(stream, F_SETFL, flags);
    return stream >= 0 && connect(stream, target, size) ? close_and_fail(stream) : stream;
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
    socket_close(stream);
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
    return bound ? stream : close_and_fail(stream);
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

#ifdef __linux__
PeerState socket_peer_state(intptr_t socket) {
    struct pollfd state = {.fd = (int)socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) != 1)
        return PEER_OPEN;
    return state.revents & (POLLHUP | POLLERR) ? PEER_GONE : PEER_DONE_SENDING;
}
#else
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
