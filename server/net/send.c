// A connection's output, and its orderly end.
#include "server/net/loop.h"

#include "base/log.h"

#define LINGER_SECONDS 2
// What may wait to be sent, as a rule and when memory is scarce.
enum { MOST_BACKLOG = 1 << 20, MOST_QUEUED = 4 << 20, SCARCE_BACKLOG = 4096 };

bool connection_backed_up(const Connection *connection) {
    return connection_backlog(connection) >= (mem_scarce() ? SCARCE_BACKLOG : MOST_BACKLOG);
}

MsgpackWriter *connection_output(Connection *connection) {
    list_append(&connection->net->writing, &connection->writing);
    return &connection->output;
}

size_t connection_queued(const Connection *connection) {
    return connection->output.bytes.count;
}

bool connection_congested(Connection *connection) {
    bool stuck = mem_scarce() && uv_stream_get_write_queue_size(&connection->socket.stream);
    return connection_queued(connection) > (stuck ? SCARCE_BACKLOG : MOST_QUEUED);
}

// Closing with unread bytes would reset the connection and could destroy the last reply. So it
// shuts its own side, and discards what comes until the peer closes too.
void connection_end(Connection *connection) {
    connection->ending = true;
    connection_output(connection);
    connection_set_reading(connection, !connection->held);
}

void connection_refuse(Connection *connection, const Error *error) {
    log_limited("%s: closed: %s", connection->name, error->message);
    write_notification_head(connection_output(connection), "error");
    write_error(&connection->output, error, NULL);
    connection_end(connection);
}

static void on_written(uv_write_t *request, int status) {
    Connection *connection = request->handle->data;
    if (status < 0)
        connection_break(connection);
    connection->progress = seconds_now();
    writer_reset(&connection->sending);
    connection_output(connection);
    list_append(&connection->net->ready, &connection->ready);
    net_wake(connection->net);
}

// Only sending tells the two apart. A response is owed, so its first byte can go ahead, as the mark
// of an array with a 16-bit length. That suits an event too, should one come first.
void connection_probe(Connection *connection) {
    if (connection->asked && !connection->probed && !connection_backlog(connection))
        connection->probed =
            uv_try_write(&connection->socket.stream, &(uv_buf_t){.base = "\xdc", .len = 1}, 1) == 1;
}

// The first buffer is for what completes a probe.
static void fill_buffers(Connection *connection, uv_buf_t *buffers, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Text piece = writer_piece(&connection->sending, i - 1);
        buffers[i] = (uv_buf_t){.base = (char *)piece.data, .len = piece.size};
    }
    buffers[0].base = connection->probe_rest;
    if (!connection->probed)
        return;
    connection->probed = false;
    connection->probe_rest[1] = (char)(*buffers[1].base++ & 0x0f); // the short array's length
    buffers[1].len--;
    buffers[0].len = sizeof connection->probe_rest;
}

static void start_write(Connection *connection) {
    if (connection->pieces)
        shm_lend(connection->pieces, &connection->output);
    MsgpackWriter idle = connection->sending;
    connection->sending = connection->output;
    connection->output = idle;
    size_t count = 2 * connection->sending.attachments.count + 2;
    uv_buf_t *buffers = mem_zalloc_vital(count * sizeof *buffers);
    if (!buffers || connection->sending.failed) {
        connection_drop(connection);
    } else {
        fill_buffers(connection, buffers, count);
        if (uv_write(&connection->write, &connection->socket.stream, buffers, (unsigned)count,
                     on_written)) {
            connection->write.handle = &connection->socket.stream;
            on_written(&connection->write, -1);
        }
    }
    mem_release(buffers);
}

static void on_shut(uv_shutdown_t *request, int status) {
    if (status < 0)
        connection_drop(request->handle->data);
}

void connection_flush(Connection *connection) {
    list_remove(&connection->writing);
    if (connection_closing(connection) || connection->sending.size)
        return;
    if ((connection->broken || connection->shut) && connection->output.size) {
        writer_reset(&connection->output);
        list_append(&connection->net->ready, &connection->ready);
    }
    if (connection->output.size || connection->output.failed) {
        start_write(connection);
    } else if (connection->ending && !connection->shut && !connection->peer_done) {
        connection->shut = true;
        connection->deadline = seconds_now() + LINGER_SECONDS;
        if (uv_shutdown(&connection->shutdown, &connection->socket.stream, on_shut))
            connection_drop(connection);
    } else if (connection->ending && connection->peer_done) {
        connection_drop(connection);
    }
}
