// A connection's state: held, abandoned, stalled or closed.
#include "server/net/loop.h"

#include "base/log.h"
#include "base/platform/socket.h"

#include <math.h>

#define STALL_SECONDS 5
enum { WATCH_MILLISECONDS = 20 };
// What a stalled connection may hold when memory is scarce.
enum { HOG_INPUT = 1 << 20, HOG_OUTPUT = 1 << 16 };

const char *connection_name(const Connection *connection) {
    return connection->name;
}

static void release_client(Connection *connection) {
    if (!connection->client)
        return;
    connection->net->handlers.close(connection->client);
    connection->client = NULL;
    connection->net->clients--;
}

static void on_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    release_client(connection);
    list_remove(&connection->link);
    list_remove(&connection->ready);
    list_remove(&connection->writing);
    receive_buffer_finish(&connection->inbox);
    writer_finish(&connection->output);
    writer_finish(&connection->sending);
    connection->net->sockets -= connection->pieces ? 2 : 1;
    mem_release(connection->pieces);
    net_wake(connection->net);
    mem_release(connection);
}

// A client that has gone may still have calls to be read, so only the replies are given up.
void connection_break(Connection *connection) {
    bool news = !connection->broken;
    connection->broken = true;
    if (news && connection->held && connection->net->handlers.abandon)
        connection->net->handlers.abandon(connection->client);
}

bool connection_has_more(const Connection *connection) {
    const ShmTransport *pieces = connection->pieces;
    return receive_buffer_pending(&connection->inbox) ||
           (pieces && receive_buffer_pending(&pieces->inbox));
}

bool connection_abandoned(const Connection *connection) {
    return connection->broken;
}

void connection_drop(Connection *connection) {
    connection->removed = connection->ending = true;
    connection_break(connection);
    if (!connection->held && !connection_closing(connection))
        uv_close(&connection->socket.handle, on_closed);
}

// A held connection is not always read, so the end of its stream would go unseen.
static void watch_held(uv_timer_t *timer) {
    Net *net = timer->loop->data;
    uv_timer_stop(timer);
    LIST_EACH(link, &net->connections) {
        Connection *connection = CONTAINER(link, Connection, link);
        if (!connection->held || connection->broken)
            continue;
        uv_timer_start(timer, watch_held, WATCH_MILLISECONDS, 0);
        PeerState peer = socket_peer_state(socket_number(&connection->socket));
        if (peer == PEER_GONE)
            connection_break(connection);
        else if (peer == PEER_DONE_SENDING && connection->socket.handle.type == UV_TCP)
            connection_probe(connection);
    }
}

void connection_hold(Connection *connection) {
    connection->held = true;
    if (!uv_is_active((uv_handle_t *)&connection->net->watch))
        uv_timer_start(&connection->net->watch, watch_held, WATCH_MILLISECONDS, 0);
}

void connection_resume(Connection *connection) {
    connection->held = false;
    for (size_t i = 0; i < COUNT_OF(connection->kept); i++) {
        mem_release(connection->kept[i]);
        connection->kept[i] = NULL;
    }
    list_append(&connection->net->ready, &connection->ready);
    if (connection->removed)
        connection_drop(connection);
}

void connection_set_admitted(Connection *connection, bool admitted) {
    connection->admitted = admitted;
    connection->deadline = admitted ? INFINITY : seconds_now() + LIMIT_SECONDS_BEFORE_HELLO;
}

void connection_check(Connection *connection, double now) {
    size_t unsent = uv_stream_get_write_queue_size(&connection->socket.stream);
    if (unsent != connection->unsent || connection->held)
        connection->progress = now;
    connection->unsent = unsent;
    size_t input =
        connection->inbox.capacity + (connection->pieces ? connection->pieces->inbox.capacity : 0);
    bool hog = (input > HOG_INPUT || connection_backlog(connection) > HOG_OUTPUT) &&
               now - connection->progress > STALL_SECONDS && mem_scarce();
    if (hog && !connection_closing(connection))
        log_limited("%s: closed, as it has stalled while holding memory that is short",
                    connection->name);
    if (hog || (connection->ending && now > connection->deadline)) {
        connection_drop(connection);
    } else if (now > connection->deadline) {
        Error error;
        error_set(&error, ERROR_UNAUTHORIZED, "no hello with the token came within %d seconds",
                  LIMIT_SECONDS_BEFORE_HELLO);
        connection_refuse(connection, &error);
    }
}
