// What the loop and its connections share.
#pragma once

#include "server/net/acceptor.h"
#include "server/net/shm_transport.h"
#include "server/net/worker_pool.h"

#include <uv.h>

typedef union Socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t local;
} Socket;

static inline intptr_t socket_number(const Socket *socket) {
    uv_os_fd_t number = {0};
    uv_fileno(&socket->handle, &number);
    return (intptr_t)number;
}

enum { LISTENER_TCP, LISTENER_UNIX, LISTENER_COUNT };

struct Net {
    uv_loop_t loop;
    Socket listeners[LISTENER_COUNT];
    Acceptor *acceptor; // while it listens
    uv_prepare_t before_wait;
    uv_idle_t no_wait;
    uv_timer_t alarm, housekeeping, watch, runs;
    uv_async_t wake;
    uv_signal_t signals[3];
    Socket input;
    NetHandlers handlers;
    NetOptions options;
    Workers workers;
    char address[128];
    const char *bound_path; // the Unix socket's file, while it is ours
    ListNode connections;
    ListNode ready;   // connections with messages that have waited for their turn
    ListNode writing; // connections with output to start sending
    size_t sockets, clients, max_sockets;
    double refuse_from; // while it is full: when newcomers stop waiting for a place; else 0
    uint64_t turn, received, received_at_trim, seconds_kept;
    bool stopping, trimmed;
};

struct Connection {
    Socket socket;
    uv_write_t write;
    uv_shutdown_t shutdown;
    Net *net;
    void *client;
    ListNode link, ready, writing;
    char name[80];
    ReceiveBuffer inbox;
    ShmTransport *pieces; // if it has shared memory
    const void *kept[2];  // the block and the preview of the message that holds it
    MsgpackWriter output, sending;
    char probe_rest[2];
    uint64_t turn;
    double turn_start;
    double deadline; // for the token, or for the peer to close after we have
    double look_at;  // when its run must be read once more, or 0
    double progress; // when bytes last moved
    size_t unsent;   // as of the last housekeeping
    bool admitted, held, reading;
    bool spoken;    // a message has come
    bool asked;     // the last was a request
    bool may_ahead; // it is held by a small message, and may receive the next meanwhile
    bool probed;    // the next output's first byte has gone ahead
    bool ending;    // no more messages are taken
    bool peer_done; // nothing more will arrive
    bool broken;    // nothing more can be sent
    bool shut, removed;
};

// listener.c
bool listeners_open(Net *net, Error *error);
void listeners_close(Net *net);
// Once start-up has opened its files: sets how many sockets there may be.
void listeners_set_limit(Net *net);
// Takes up a few of the connections that have been accepted. True if more may wait.
bool listeners_admit(Net *net);

// connection.c
// Once a second.
void connection_check(Connection *connection, double now);
// Closes it now, or as soon as it is resumed.
void connection_drop(Connection *connection);
// Nobody is left to read its output.
void connection_break(Connection *connection);

// receive.c
// Hands over messages until there are none, or the connection has had its turn.
void connection_pump(Connection *connection);
void connection_set_reading(Connection *connection, bool on);

// send.c
void connection_flush(Connection *connection);
// So much waits to be sent that it should take no more calls.
bool connection_backed_up(const Connection *connection);
// Makes a TCP peer that has closed, and not just its sending side, say so.
void connection_probe(Connection *connection);

static inline bool connection_closing(const Connection *connection) {
    return uv_is_closing(&connection->socket.handle);
}

static inline size_t connection_backlog(const Connection *connection) {
    return connection->output.size + connection->sending.size;
}
