#include "server/net/connection.h"

#include "base/log.h"
#include "server/net/connection_state.h"

#include <math.h>

enum { MOST_QUEUED = 4 << 20 };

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
