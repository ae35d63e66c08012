// Finds connections whose peer has gone, has stalled or has missed a deadline.
#include "base/log.h"
#include "base/platform/socket.h"
#include "server/net/connection.h"
#include "server/net/connection_state.h"

#define STALL_SECONDS 5
enum { WATCH_MILLISECONDS = 20 };
// What a stalled connection may hold when memory is under pressure.
enum { HOG_INPUT = 1 << 20, HOG_OUTPUT = 1 << 16 };

static void check_held(uv_timer_t *timer) {
    ConnectionSet *set = timer->data;
    LIST_EACH(link, &set->all) {
        Connection *connection = CONTAINER(link, Connection, link);
        if (!connection->held || connection->broken)
            continue;
        PeerState peer = socket_peer_state(socket_number(&connection->socket));
        if (peer == PEER_GONE)
            connection_break(connection);
        else if (peer == PEER_DONE_SENDING && connection->socket.handle.type == UV_TCP)
            connection_probe(connection);
    }
}

void watchdog_watch_held(ConnectionSet *set) {
    if (!set->held)
        uv_timer_stop(&set->held_timer);
    else if (!uv_is_active((uv_handle_t *)&set->held_timer))
        uv_timer_start(&set->held_timer, check_held, WATCH_MILLISECONDS, WATCH_MILLISECONDS);
}

static void check(Connection *connection, double now) {
    size_t unsent = uv_stream_get_write_queue_size(&connection->socket.stream);
    if (unsent != connection->unsent || connection->held)
        connection->progress = now;
    connection->unsent = unsent;
    size_t input = connection->receive_buffer.capacity +
                   (connection->shm ? connection->shm->receive_buffer.capacity : 0);
    bool hog = (input > HOG_INPUT || connection_backlog(connection) > HOG_OUTPUT) &&
               now - connection->progress > STALL_SECONDS && mem_under_pressure();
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

void watchdog_check_all(ConnectionSet *set) {
    LIST_EACH(link, &set->all)
        check(CONTAINER(link, Connection, link), seconds_now());
}
