// Listening, and letting connections in.
#include "server/net/loop.h"

#include "base/log.h"
#include "base/platform/process.h"
#include "base/platform/socket.h"
#include "server/net/event_loop.h"

#include <errno.h>
#include <math.h>

// Only a few are admitted in a turn, so that a crowd of short connections passes through without
// reaching the limit.
enum { ADMISSIONS_A_TURN = 16 };
// A peer that is to be identified must not queue for long. Past a short backlog, its connect waits
// instead, before it can send anything.
enum { BACKLOG = 2 * LIMIT_CONNECTIONS, IDENTIFIED_BACKLOG = 64 };
enum { SPARE_DESCRIPTORS = 8, PLACE_WAIT_SECONDS = 1 };

static size_t count_free_descriptors(void) {
    size_t count = process_free_descriptors((size_t)4 * LIMIT_CONNECTIONS);
    size_t reserved = SPARE_DESCRIPTORS + ACCEPTOR_MOST_REFUSED;
    return count > reserved ? count - reserved : 1;
}

static void format_address(const struct sockaddr_storage *address, char text[80]) {
    char host[64] = "?";
    bool six = address->ss_family == AF_INET6;
    struct sockaddr_in four; // an IPv6 address has its port in the same place
    memcpy(&four, address, sizeof four);
    if (six)
        uv_ip6_name((const struct sockaddr_in6 *)address, host, sizeof host);
    else if (address->ss_family == AF_INET)
        uv_ip4_name(&four, host, sizeof host);
    snprintf(text, 80, six ? "[%s]:%d" : "%s:%d", host, ntohs(four.sin_port));
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) {
        const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
        return IN6_IS_ADDR_LOOPBACK(six) || (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == 127);
    }
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
}

// A full server must still let a client in to make room. Their number is limited.
static bool open_client(Connection *connection) {
    const NetHandlers *handlers = &connection->net->handlers;
    bool before = mem_overdraft(true);
    connection->client = handlers->open(handlers->context, connection);
    mem_overdraft(before);
    return connection->client;
}

static void admit(Connection *connection) {
    Net *net = connection->net;
    Error error = {0};
    bool last_socket = net->sockets > net->max_sockets;
    if (net->clients >= LIMIT_CONNECTIONS)
        error_set(&error, ERROR_LIMIT_EXCEEDED, "the limit of %d connections is reached",
                  LIMIT_CONNECTIONS);
    else if (last_socket)
        error_set(&error, ERROR_LIMIT_EXCEEDED,
                  "out of file descriptors at %zu connections; raise the limit with ulimit -n",
                  net->max_sockets);
    else if (!open_client(connection))
        error_set_no_memory(&error);
    if (!error.code) {
        net->clients++;
        connection_set_reading(connection, true);
        return;
    }
    connection_refuse(connection, &error);
    if (last_socket) { // there is none to linger with
        connection_flush(connection);
        connection_drop(connection);
    }
}

static void set_up_tcp(Connection *connection) {
    struct sockaddr_storage peer = {0};
    uv_tcp_t *tcp = &connection->socket.tcp;
    uv_tcp_nodelay(tcp, 1);
    uv_tcp_keepalive(tcp, 1, 60);
    uv_tcp_getpeername(tcp, (struct sockaddr *)&peer, &(int){sizeof peer});
    format_address(&peer, connection->name);
}

static void open_connection(Net *net, Accepted accepted) {
    Connection *connection = mem_zalloc_vital(sizeof *connection);
    if (!connection) {
        log_limited("a connection was closed, as the system is out of memory");
        socket_close(accepted.socket);
        return;
    }
    bool tcp = accepted.tcp;
    if (tcp)
        uv_tcp_init(&net->loop, &connection->socket.tcp);
    else
        uv_pipe_init(&net->loop, &connection->socket.local, 0);
    connection->net = net;
    connection->socket.handle.data = connection;
    connection->output.vital = connection->sending.vital = true;
    connection->deadline = INFINITY;
    list_append(&net->connections, &connection->link);
    net->sockets++;
    if (tcp ? uv_tcp_open(&connection->socket.tcp, (uv_os_sock_t)accepted.socket)
            : uv_pipe_open(&connection->socket.local, (uv_file)accepted.socket)) {
        socket_close(accepted.socket);
        connection_drop(connection);
        return;
    }
    if (tcp)
        set_up_tcp(connection);
    else
        snprintf(connection->name, sizeof connection->name, "a local client");
    admit(connection);
}

void listeners_set_limit(Net *net) {
    net->max_sockets = count_free_descriptors() + acceptor_waiting(net->acceptor);
}

// The places may be held by clients that have closed, and whose FIN has yet to be sent again.
static bool must_wait_for_place(Net *net) {
    if (net->clients < LIMIT_CONNECTIONS && net->sockets < net->max_sockets)
        net->refuse_from = 0;
    else if (!net->refuse_from)
        net->refuse_from = seconds_now() + PLACE_WAIT_SECONDS;
    return net->refuse_from && seconds_now() < net->refuse_from;
}

bool listeners_admit(Net *net) {
    for (int i = 0; i < ADMISSIONS_A_TURN; i++) {
        // There is always room for one, which is told that there are no descriptors.
        size_t room = net->max_sockets > net->sockets ? net->max_sockets - net->sockets : 1;
        Accepted accepted;
        if (!net->acceptor || must_wait_for_place(net) ||
            !acceptor_take(net->acceptor, room, &accepted))
            return false;
        open_connection(net, accepted);
    }
    return true;
}

static bool listen_on_tcp(Net *net, Error *error) {
    const NetOptions *options = &net->options;
    Socket *socket = &net->listeners[LISTENER_TCP];
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(options->host, options->port, &hints, &found);
    SafeText host = text_show(text_of(options->host));
    if (status || !found)
        return INVALID(error, "cannot listen on %s: %s", host.text, gai_strerror(status));
    const struct addrinfo *chosen =
        found; // clients try 127.0.0.1 for localhost, so IPv4 goes first
    for (const struct addrinfo *other = found; other && chosen->ai_family != AF_INET;
         other = other->ai_next)
        chosen = other->ai_family == AF_INET ? other : chosen;
    bool local = is_loopback(chosen->ai_addr), allowed = local || options->beyond_loopback;
    status = allowed ? uv_tcp_bind(&socket->tcp, chosen->ai_addr, 0) : 0;
    freeaddrinfo(found);
    if (!allowed)
        return INVALID(
            error,
            "%s is beyond loopback, which needs a token: use --token-file or SPRITECAST_TOKEN",
            host.text);
    if (!status && local)
        socket_avoid_pacing(socket_number(socket));
    struct sockaddr_storage bound = {0};
    if (!status) // a busy port fails here, not at bind
        status = uv_tcp_getsockname(&socket->tcp, (struct sockaddr *)&bound, &(int){sizeof bound});
    if (!status)
        status = socket_listen(socket_number(socket),
                               options->beyond_loopback ? BACKLOG : IDENTIFIED_BACKLOG);
    format_address(&bound, net->address);
    return !status || INVALID(error, "cannot listen on %s:%s: %s", host.text, options->port,
                              uv_strerror(status));
}

static bool cannot_listen(Error *error, const char *path, const char *cause) {
    return INVALID(error, "cannot listen on " UNIX_PREFIX "%s: %s", text_show_path(path).text,
                   cause);
}

static bool listen_on_path(Net *net, Error *error) {
    const char *path = net->options.path;
    Socket *socket = &net->listeners[LISTENER_UNIX];
    intptr_t bound = socket_bind_private(path);
    if (bound < 0)
        return cannot_listen(error, path,
                             errno == EADDRINUSE ? "a running server or another file has that name"
                             : errno == EAFNOSUPPORT ? "this system has no Unix sockets"
                                                     : uv_strerror(uv_translate_sys_error(errno)));
    net->bound_path = path;
    int status = uv_pipe_open(&socket->local, (uv_file)bound);
    if (!status)
        status = socket_listen(bound, BACKLOG);
    if (!*net->address)
        snprintf(net->address, sizeof net->address, UNIX_PREFIX "%s", path);
    return !status || cannot_listen(error, path, uv_strerror(status));
}

bool listeners_open(Net *net, Error *error) {
    const NetOptions *options = &net->options;
    Socket *tcp = &net->listeners[LISTENER_TCP], *local = &net->listeners[LISTENER_UNIX];
    uv_tcp_init(&net->loop, &tcp->tcp);
    uv_pipe_init(&net->loop, &local->local, 0);
    size_t room = (count_free_descriptors() + 1) / 2; // the rest of start-up needs some
    if ((*options->host && !listen_on_tcp(net, error)) ||
        (options->path && !listen_on_path(net, error)))
        return false;
    net->acceptor =
        acceptor_create(&(AcceptorOptions){.tcp = *options->host ? socket_number(tcp) : -1,
                                           .local = options->path ? socket_number(local) : -1,
                                           .owner_only = !options->beyond_loopback,
                                           .room = room,
                                           .wake = net_wake,
                                           .context = net},
                        error);
    return net->acceptor;
}

// The file goes first: once the socket is closed, another server may take its name.
void listeners_close(Net *net) {
    if (net->bound_path)
        remove(net->bound_path);
    net->bound_path = NULL;
    if (net->acceptor)
        acceptor_destroy(net->acceptor);
    net->acceptor = NULL;
    for (int i = 0; i < LISTENER_COUNT; i++)
        close_handle(&net->listeners[i].handle, NULL);
}
