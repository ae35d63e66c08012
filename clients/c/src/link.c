#include "link.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* POSIX promises no more parts a write than this. */
enum { PARTS_A_WRITE = 16, HOST_SIZE = 256, BURST_WRITES = 16 };
#define BURST_GAP 1e-4

static double now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Returns 0 or an errno. The deadline is fixed, so a profiler's signals cannot put it off. */
static int await(const scast_link *link, short event) {
    double deadline = now() + link->timeout;
    for (;;) {
        double left = link->timeout < 0 ? 60 : deadline - now();
        struct pollfd watch = {.fd = link->fd, .events = event};
        int ready = poll(&watch, 1, left <= 0 ? 0 : left < 60 ? (int)(left * 1000) + 1 : 60000);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
        if (left <= 0)
            return ETIMEDOUT;
    }
}

/* After a failed send or recv: waits if trying again can help, else says why not. */
static scast_status recover(const scast_link *link, short event) {
    int error = errno == EAGAIN || errno == EINTR ? await(link, event) : errno;
    if (error == ETIMEDOUT && link->timeout >= 0)
        return scast_fail(SCAST_DISCONNECTED, "timed out: no progress for %g s", link->timeout);
    if (error)
        return scast_fail(SCAST_DISCONNECTED, "lost the server: %s", strerror(error));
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

/* Returns 0 or an errno. */
static int dial(scast_link *link, const struct addrinfo *target) {
    link->fd = socket(target->ai_family, target->ai_socktype, target->ai_protocol);
    int on = 1;
    if (link->fd < 0 || fcntl(link->fd, F_SETFD, FD_CLOEXEC) < 0 ||
        fcntl(link->fd, F_SETFL, O_NONBLOCK) < 0 ||
        setsockopt(link->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) < 0)
        return errno;
    if (connect(link->fd, target->ai_addr, target->ai_addrlen) == 0)
        return 0;
    int error = errno == EINPROGRESS || errno == EINTR ? await(link, POLLOUT) : errno;
    socklen_t size = sizeof error;
    if (!error && getsockopt(link->fd, SOL_SOCKET, SO_ERROR, &error, &size) < 0)
        return errno;
    return error;
}

scast_status scast_link_open(scast_link *link, const char *address, double timeout) {
    *link = (scast_link){.fd = -1, .timeout = timeout};
    char host[HOST_SIZE];
    const char *port = split_address(address, host);
    if (!port)
        return scast_fail(SCAST_INVALID, "an address is HOST:PORT, with a port from 1 to 65535");

    struct addrinfo *targets = NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, port, &hints, &targets);
    if (error)
        return scast_fail(SCAST_DISCONNECTED, "%s", gai_strerror(error));
    /* "localhost" may give ::1 first while the server listens on 127.0.0.1. */
    for (const struct addrinfo *target = targets; target; target = target->ai_next) {
        error = dial(link, target);
        if (!error)
            break;
        scast_link_close(link);
    }
    freeaddrinfo(targets);
    return error ? scast_fail(SCAST_DISCONNECTED, "%s", strerror(error)) : SCAST_OK;
}

void scast_link_close(scast_link *link) {
    if (link->fd >= 0)
        (void)close(link->fd);
    link->fd = -1;
}

/* Nagle's algorithm makes a burst of small writes several times cheaper, so it is on during one. */
static void follow_burst(scast_link *link, bool urgent) {
    double time = now();
    bool was_on = link->burst == BURST_WRITES;
    link->burst = urgent || time - link->last_write > BURST_GAP ? 0 : link->burst + !was_on;
    link->last_write = time;
    int no_delay = link->burst < BURST_WRITES;
    if (was_on == no_delay)
        (void)setsockopt(link->fd, IPPROTO_TCP, TCP_NODELAY, &no_delay, sizeof no_delay);
}

scast_status scast_link_write(scast_link *link, const struct iovec *parts, size_t count,
                              bool urgent) {
    follow_burst(link, urgent);
    size_t done = 0; /* bytes of parts[0] */
    while (count > 0) {
        struct iovec window[PARTS_A_WRITE];
        size_t used = count < PARTS_A_WRITE ? count : PARTS_A_WRITE;
        for (size_t i = 0; i < used; i++)
            window[i] = parts[i];
        window[0].iov_base = (char *)window[0].iov_base + done;
        window[0].iov_len -= done;

        /* sendmsg is writev with flags, and only a flag keeps SIGPIPE from the caller. */
        struct msghdr message = {.msg_iov = window, .msg_iovlen = used};
        ssize_t sent = sendmsg(link->fd, &message, MSG_NOSIGNAL);
        if (sent < 0) {
            if (recover(link, POLLOUT))
                return SCAST_DISCONNECTED;
            continue;
        }
        for (done += (size_t)sent; count > 0 && done >= parts->iov_len; parts++, count--)
            done -= parts->iov_len;
    }
    return SCAST_OK;
}

scast_status scast_link_read(scast_link *link, void *buffer, size_t capacity, size_t *received) {
    ssize_t size = 0;
    while ((size = recv(link->fd, buffer, capacity, 0)) < 0)
        if (recover(link, POLLIN))
            return SCAST_DISCONNECTED;
    *received = (size_t)size;
    return size ? SCAST_OK : scast_fail(SCAST_DISCONNECTED, "the server closed the connection");
}
