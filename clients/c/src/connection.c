#include "connection.h"

#include "clients/c/journal/platform.h"
#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { HOST_SIZE = 256, BURST_WRITES = 16, BURST_GAP = 100000, MILLISECOND = 1000000 };
#define UNIX_PREFIX "unix:"

int64_t scast_now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SCAST_SECOND + time.tv_nsec;
}

int64_t scast_nanoseconds(double seconds) {
    fenv_t callers;
    float_traps_suspend(&callers);
    /* Both are volatile, so that the compiler leaves the arithmetic between the two calls. */
    const volatile double given = seconds;
    const volatile int64_t nanoseconds = given >= 0x1p30 ? SCAST_FOREVER /* 34 years */
                                         : given > 0     ? (int64_t)ceil(given * 1e9)
                                                         : -(given < 0);
    (void)fesetenv(&callers);
    return nanoseconds;
}

/* Returns 0 or an errno. The deadline is fixed, so a profiler's signals cannot put it off. */
static int await(const scast_connection *connection, short events, int64_t deadline) {
    for (;;) {
        int64_t left = deadline - scast_now();
        if (left <= 0)
            return ETIMEDOUT;
        struct pollfd watch[] = {{.fd = connection->fd, .events = events},
                                 {.fd = connection->wakeup, .events = POLLIN}};
        left = left < SCAST_LONGEST_WAIT ? left : SCAST_LONGEST_WAIT;
        if (poll(watch, 2, (int)(left / MILLISECOND) + 1) > 0)
            return watch[0].revents ? 0 : ECANCELED;
    }
}

bool scast_connection_wait(const scast_connection *connection, bool writing, int64_t deadline) {
    return !await(connection, writing ? POLLIN | POLLOUT : POLLIN, deadline);
}

scast_status scast_connection_timed_out(const scast_connection *connection) {
    long long milliseconds = (connection->timeout + MILLISECOND / 2) / MILLISECOND;
    bool whole = milliseconds && milliseconds % 1000 == 0;
    return scast_fail(SCAST_DISCONNECTED, "timed out: no progress for %lld %s",
                      whole ? milliseconds / 1000 : milliseconds, whole ? "s" : "ms");
}

/* After a send or recv. */
static scast_status outcome(ssize_t result, size_t *size) {
    *size = result < 0 ? 0 : (size_t)result;
    if (result < 0 && errno != EAGAIN && errno != EINTR)
        return scast_fail(SCAST_DISCONNECTED, "lost the server: %s", strerror(errno));
    return SCAST_OK;
}

/* Returns the port's digits, or NULL for a malformed address. */
static const char *split_address(const char *address, char host[HOST_SIZE]) {
    const char *colon = strrchr(address, ':');
    if (!colon)
        return NULL;
    const char *port = colon + 1;
    long number = strtol(port, NULL, 10);
    if (port[strspn(port, "0123456789")] != '\0' || number < 1 || number > 65535)
        return NULL;

    size_t length = (size_t)(colon - address);
    if (length >= 2 && address[0] == '[' && colon[-1] == ']') {
        address += 1;
        length -= 2;
    }
    if (length == 0 || length >= HOST_SIZE)
        return NULL;
    (void)snprintf(host, HOST_SIZE, "%.*s", (int)length, address);
    return port;
}

/* On loopback, a congestion control that paces, as BBR does, nearly halves the speed. */
static void avoid_pacing(int fd, const struct sockaddr *target) {
#ifdef TCP_CONGESTION
    const struct sockaddr_in *four = (const struct sockaddr_in *)target;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)target;
    if ((target->sa_family == AF_INET && ntohl(four->sin_addr.s_addr) >> 24 == 127) ||
        (target->sa_family == AF_INET6 && IN6_IS_ADDR_LOOPBACK(&six->sin6_addr)))
        (void)setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
#else
    (void)fd, (void)target;
#endif
}

/* Returns 0 or an errno. */
static int dial(scast_connection *connection, const struct sockaddr *target, socklen_t size) {
    connection->fd = socket(target->sa_family, SOCK_STREAM, 0);
    if (connection->fd < 0 || fcntl(connection->fd, F_SETFD, FD_CLOEXEC) < 0 ||
        fcntl(connection->fd, F_SETFL, O_NONBLOCK) < 0)
        return errno;
    int on = 1; /* both are for TCP alone */
    (void)setsockopt(connection->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    (void)setsockopt(connection->fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    if (target->sa_family == AF_UNIX) { /* macOS gives it 8 kB */
        int size = 1 << 20;
        (void)setsockopt(connection->fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
        (void)setsockopt(connection->fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
    }
    avoid_pacing(connection->fd, target);
    int error = connect(connection->fd, target, size) == 0 ? 0 : errno;
    if (error != EINPROGRESS && error != EINTR)
        return error;
    error = await(connection, POLLOUT, scast_now() + connection->timeout);
    if (!error &&
        getsockopt(connection->fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) < 0)
        return errno;
    return error;
}

static scast_status open_path(scast_connection *connection, const char *path) {
    struct sockaddr_un target = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof target.sun_path)
        return scast_fail(SCAST_INVALID, "a socket's path has 1 to %zu bytes",
                          sizeof target.sun_path - 1);
    memcpy(target.sun_path, path, strlen(path));
    int error = dial(connection, (const struct sockaddr *)&target, sizeof target);
    return error ? scast_fail(SCAST_DISCONNECTED, "%s", strerror(error)) : SCAST_OK;
}

scast_status scast_connection_open(scast_connection *connection, const char *address) {
    connection->burst = 0;
    if (strncmp(address, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0)
        return open_path(connection, address + strlen(UNIX_PREFIX));
    char host[HOST_SIZE];
    const char *port = split_address(address, host);
    if (!port)
        return scast_fail(SCAST_INVALID,
                          "an address is HOST:PORT, with a port from 1 to 65535, or unix:PATH");

    struct addrinfo *targets = NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, port, &hints, &targets);
    if (error)
        return scast_fail(SCAST_DISCONNECTED, "%s", gai_strerror(error));
    /* "localhost" may give ::1 first while the server listens on 127.0.0.1. */
    for (const struct addrinfo *target = targets; target; target = target->ai_next) {
        error = dial(connection, target->ai_addr, target->ai_addrlen);
        if (!error)
            break;
        scast_connection_close(connection);
    }
    freeaddrinfo(targets);
    return error ? scast_fail(SCAST_DISCONNECTED, "%s", strerror(error)) : SCAST_OK;
}

/* A forked child may hold the socket too, and close alone would then tell the server nothing. */
void scast_connection_close(scast_connection *connection) {
    if (connection->fd >= 0) {
        (void)shutdown(connection->fd, SHUT_RDWR);
        (void)close(connection->fd);
    }
    connection->fd = -1;
}

/* Nagle's algorithm makes a burst of small writes several times cheaper, so it is on during one. */
void scast_connection_pace(scast_connection *connection, bool urgent) {
    int64_t time = scast_now();
    bool was_on = connection->burst == BURST_WRITES;
    connection->burst =
        urgent || time - connection->last_write > BURST_GAP ? 0 : connection->burst + !was_on;
    connection->last_write = time;
    int no_delay = connection->burst < BURST_WRITES;
    if (was_on == no_delay)
        (void)setsockopt(connection->fd, IPPROTO_TCP, TCP_NODELAY, &no_delay, sizeof no_delay);
}

scast_status scast_connection_write(scast_connection *connection, const struct iovec *parts,
                                    size_t count, size_t skip, size_t *sent) {
    struct iovec window[SCAST_PARTS_A_WRITE];
    size_t used = count < SCAST_PARTS_A_WRITE ? count : SCAST_PARTS_A_WRITE;
    memcpy(window, parts, used * sizeof *parts);
    window[0].iov_base = (char *)window[0].iov_base + skip;
    window[0].iov_len -= skip;
    /* sendmsg is writev with flags, and only a flag keeps SIGPIPE from the caller. */
    struct msghdr message = {.msg_iov = window, .msg_iovlen = used};
    return outcome(sendmsg(connection->fd, &message, MSG_NOSIGNAL), sent);
}

scast_status scast_connection_read(scast_connection *connection, void *buffer, size_t capacity,
                                   size_t *received) {
    ssize_t size = recv(connection->fd, buffer, capacity, 0);
    scast_status status = outcome(size, received);
    return size ? status
                : scast_fail(SCAST_DISCONNECTED, "lost the server: it closed the connection");
}
