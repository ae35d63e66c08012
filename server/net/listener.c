#include "server/net/listener.h"

#include "base/platform/socket.h"
#include "base/text.h"
#include "protocol/limits.h"

#include <errno.h>

// A peer that is to be identified must not queue for long. Past a short backlog, its connect waits
// instead, before it can send anything.
enum { BACKLOG = 2 * LIMIT_CONNECTIONS, IDENTIFIED_BACKLOG = 64 };

void listeners_init(Listeners *listeners, uv_loop_t *loop) {
    uv_tcp_init(loop, &listeners->tcp.tcp);
    uv_pipe_init(loop, &listeners->local.local, 0);
}

void format_address(const struct sockaddr_storage *address, char text[ADDRESS_SIZE]) {
    char host[64] = "?";
    bool six = address->ss_family == AF_INET6;
    struct sockaddr_in four; // an IPv6 address has its port in the same place
    memcpy(&four, address, sizeof four);
    uv_ip_name((const struct sockaddr *)address, host, sizeof host);
    snprintf(text, ADDRESS_SIZE, six ? "[%s]:%d" : "%s:%d", host, ntohs(four.sin_port));
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) {
        const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
        return IN6_IS_ADDR_LOOPBACK(six) || (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == 127);
    }
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
}

bool listen_on_tcp(Listeners *listeners, const char *host, const char *port, bool beyond_loopback,
                   Error *error) {
    SocketHandle *socket = &listeners->tcp;
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, port, &hints, &found);
    SafeText shown = text_show(text_of(host));
    if (status || !found)
        return INVALID(error, "cannot listen on %s: %s", shown.text, gai_strerror(status));
    // Clients try 127.0.0.1 for localhost, so IPv4 goes first.
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found; other && chosen->ai_family != AF_INET;
         other = other->ai_next)
        chosen = other->ai_family == AF_INET ? other : chosen;
    bool local = is_loopback(chosen->ai_addr), allowed = local || beyond_loopback;
    status = allowed ? uv_tcp_bind(&socket->tcp, chosen->ai_addr, 0) : 0;
    freeaddrinfo(found);
    if (!allowed)
        return INVALID(
            error,
            "%s is beyond loopback, which needs a token: use --token-file or SPRITECAST_TOKEN",
            shown.text);
    if (!status && local)
        socket_avoid_pacing(socket_number(socket));
    struct sockaddr_storage bound = {0};
    if (!status) // a busy port fails here, not at bind
        status = uv_tcp_getsockname(&socket->tcp, (struct sockaddr *)&bound, &(int){sizeof bound});
    if (!status)
        status =
            socket_listen(socket_number(socket), beyond_loopback ? BACKLOG : IDENTIFIED_BACKLOG);
    format_address(&bound, listeners->address);
    return !status ||
           INVALID(error, "cannot listen on %s:%s: %s", shown.text, port, uv_strerror(status));
}

static bool cannot_listen(Error *error, const char *path, const char *cause) {
    return INVALID(error, "cannot listen on " UNIX_PREFIX "%s: %s", text_show_path(path).text,
                   cause);
}

bool listen_on_path(Listeners *listeners, const char *path, Error *error) {
    SocketHandle *socket = &listeners->local;
    intptr_t bound = socket_bind_private(path);
    if (bound < 0)
        return cannot_listen(error, path,
                             errno == EADDRINUSE ? "a running server or another file has that name"
                             : errno == EAFNOSUPPORT ? "this system has no Unix sockets"
                                                     : uv_strerror(uv_translate_sys_error(errno)));
    listeners->bound_path = path;
    int status = uv_pipe_open(&socket->local, (uv_file)bound);
    if (!status)
        status = socket_listen(bound, BACKLOG);
    if (!*listeners->address)
        snprintf(listeners->address, sizeof listeners->address, UNIX_PREFIX "%s", path);
    return !status || cannot_listen(error, path, uv_strerror(status));
}

// The file goes first: once the socket is closed, another server may take its name.
void listeners_close(Listeners *listeners) {
    if (listeners->bound_path)
        remove(listeners->bound_path);
    listeners->bound_path = NULL;
    close_handle(&listeners->tcp.handle, NULL);
    close_handle(&listeners->local.handle, NULL);
}
