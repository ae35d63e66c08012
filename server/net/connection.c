#include "server/net/connection.h"

#include "base/log.h"
#include "server/net/connection_state.h"

#include <math.h>

enum { MOST_BACKLOG = 1 << 20, MOST_QUEUED = 4 << 20 };

void connection_set_init(ConnectionSet *set, uv_async_t *wake, const ConnectionHandlers *handlers,
                         size_t max_message) {
    *set = (ConnectionSet){.wake = wake, .handlers = *handlers, .max_message = max_message};
    list_init(&set->all);
    list_init(&set->ready);
    list_init(&set->writing);
    uv_timer_init(wake->loop, &set->held_timer);
    uv_timer_init(wake->loop, &set->run_timer);
    set->held_timer.data = set->run_timer.data = set;
}

static void on_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    if (connection->session) {
        connection->set->handlers.close(connection->session);
        connection->set->sessions--;
    }
    list_remove(&connection->link);
    list_remove(&connection->ready);
    list_remove(&connection->writing);
    receive_buffer_finish(&connection->receive_buffer);
    writer_finish(&connection->output);
    writer_finish(&connection->sending);
    connection->set->sockets -= connection->shm ? 2 : 1;
    mem_release(connection->shm);
    uv_async_send(connection->set->wake);
    mem_release(connection);
}

// A client that has gone may still have calls to be read, so only the replies are given up.
void connection_break(Connection *connection) {
    bool news = !connection->broken;
    connection->broken = true;
    if (news && connection->held)
        connection->set->handlers.abandon(connection->session);
}

void connection_drop(Connection *connection) {
    connection->removed = connection->ending = true;
    connection_break(connection);
    if (!connection->held && !connection_closing(connection))
        uv_close(&connection->socket.handle, on_closed);
}

bool connection_backed_up(const Connection *connection) {
    return connection_backlog(connection) >= (mem_under_pressure() ? SCARCE_BACKLOG : MOST_BACKLOG);
}

uint64_t connection_id(const Connection *connection) {
    return connection->id;
}

const char *connection_name(const Connection *connection) {
    return connection->name;
}

bool connection_has_more(const Connection *connection) {
    const ShmTransport *shm = connection->shm;
    return receive_buffer_pending(&connection->receive_buffer) ||
           (shm && receive_buffer_pending(&shm->receive_buffer));
}

bool connection_abandoned(const Connection *connection) {
    return connection->broken;
}

void connection_hold(Connection *connection) {
    connection->set->held += !connection->held;
    connection->held = true;
}

void connection_resume(Connection *connection) {
    connection->set->held -= connection->held;
    connection->held = false;
    for (size_t i = 0; i < COUNT_OF(connection->kept); i++) {
        mem_release(connection->kept[i]);
        connection->kept[i] = NULL;
    }
    connection_schedule_receive(connection);
    if (connection->removed)
        connection_drop(connection);
}

void connection_set_admitted(Connection *connection, bool admitted) {
    connection->admitted = admitted;
    connection->deadline = admitted ? INFINITY : seconds_now() + LIMIT_SECONDS_BEFORE_HELLO;
}

bool connection_admitted(const Connection *connection) {
    return connection->admitted;
}

MsgpackWriter *connection_output(Connection *connection) {
    connection_schedule_send(connection);
    return &connection->output;
}

size_t connection_queued(const Connection *connection) {
    return connection->output.bytes.count;
}

bool connection_congested(Connection *connection) {
    bool stuck = mem_under_pressure() && uv_stream_get_write_queue_size(&connection->socket.stream);
    return connection_queued(connection) > (stuck ? SCARCE_BACKLOG : MOST_QUEUED);
}

// Closing with unread bytes would reset the connection and could destroy the last reply. So it
// shuts its own side, and discards what comes until the peer closes too.
void connection_end(Connection *connection) {
    connection->ending = true;
    connection_schedule_send(connection);
    connection_schedule_receive(connection);
}

void connection_refuse(Connection *connection, const Error *error) {
    log_limited("%s: closed: %s", connection->name, error->message);
    write_notification_head(connection_output(connection), "error");
    write_error(&connection->output, error, NULL);
    connection_end(connection);
}
