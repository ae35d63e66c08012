// Admission control: makes connections of accepted sockets, within the limits on their number.
#include "server/net/connection_state.h"

#include "base/log.h"
#include "base/platform/process.h"
#include "base/platform/socket.h"
#include "server/net/connection.h"
#include "server/net/listener.h"

#include <float.h>
#include <math.h>

// Only a few are admitted in a turn, so that a crowd of short connections passes through without
// reaching the limit.
enum { ADMISSIONS_A_TURN = 16 };
enum { SPARE_DESCRIPTORS = 8, PLACE_WAIT_SECONDS = 1 };

size_t admission_free_sockets(void) {
    size_t count = process_free_descriptors((size_t)4 * LIMIT_CONNECTIONS);
    size_t reserved = SPARE_DESCRIPTORS + ACCEPTOR_MOST_REFUSED;
    return count > reserved ? count - reserved : 1;
}

// A full server must still let a client in to make room. Their number is limited.
static bool open_session(Connection *connection) {
    const ConnectionHandlers *handlers = &connection->set->handlers;
    bool before = mem_allow_over_budget(true);
    connection->session = handlers->open(handlers->context, connection);
    mem_allow_over_budget(before);
    return connection->session;
}

static void admit(Connection *connection) {
    ConnectionSet *set = connection->set;
    Error error = {0};
    bool last_socket = set->sockets > set->max_sockets;
    if (set->sessions >= LIMIT_CONNECTIONS)
        error_set(&error, ERROR_LIMIT_EXCEEDED, "the limit of %d connections is reached",
                  LIMIT_CONNECTIONS);
    else if (last_socket)
        error_set(&error, ERROR_LIMIT_EXCEEDED,
                  "out of file descriptors at %zu connections; raise the limit with ulimit -n",
                  set->max_sockets);
    else if (!open_session(connection))
        error_set_no_memory(&error);
    if (!error.code) {
        set->sessions++;
        connection_receive(connection);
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

static uint64_t random_id(void) {
    uint64_t bits = 0;
    uv_random(NULL, NULL, &bits, sizeof bits, 0, NULL);
    return bits >> (64 - DBL_MANT_DIG);
}

static void open_connection(ConnectionSet *set, Accepted accepted) {
    Connection *connection = mem_zalloc_over_budget(sizeof *connection);
    if (!connection) {
        log_limited("a connection was closed, as the system is out of memory");
        socket_close(accepted.socket);
        return;
    }
    bool tcp = accepted.tcp;
    if (tcp)
        uv_tcp_init(set->wake->loop, &connection->socket.tcp);
    else
        uv_pipe_init(set->wake->loop, &connection->socket.local, 0);
    connection->set = set;
    connection->socket.handle.data = connection;
    connection->output.over_budget = connection->sending.over_budget = true;
    connection->deadline = INFINITY;
    connection->id = random_id();
    list_append(&set->all, &connection->link);
    set->sockets++;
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

// The places may be held by clients that have closed, and whose FIN has yet to be sent again.
static bool must_wait_for_place(ConnectionSet *set) {
    if (set->sessions < LIMIT_CONNECTIONS && set->sockets < set->max_sockets)
        set->refuse_from = 0;
    else if (!set->refuse_from)
        set->refuse_from = seconds_now() + PLACE_WAIT_SECONDS;
    return set->refuse_from && seconds_now() < set->refuse_from;
}

bool admission_poll(ConnectionSet *set, Acceptor *acceptor) {
    for (int i = 0; i < ADMISSIONS_A_TURN; i++) {
        // There is always room for one, which is told that there are no descriptors.
        size_t room = set->max_sockets > set->sockets ? set->max_sockets - set->sockets : 1;
        Accepted accepted;
        if (must_wait_for_place(set) || !acceptor_take(acceptor, room, &accepted))
            return false;
        open_connection(set, accepted);
    }
    return true;
}
