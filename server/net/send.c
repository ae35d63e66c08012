// Writes a connection's output to its socket, and shuts it down after the last.
#include "server/net/connection_state.h"

#include "base/platform/clock.h"

#define LINGER_SECONDS 2

static void on_written(uv_write_t *request, int status) {
    Connection *connection = request->handle->data;
    if (status < 0)
        connection_break(connection);
    connection->progress = seconds_now();
    writer_reset(&connection->sending);
    connection_schedule_send(connection);
    connection_schedule_receive(connection);
    uv_async_send(connection->set->wake);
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
    if (connection->shm)
        shm_lend(connection->shm, &connection->output,
                 connection->probed ? -1 : socket_number(&connection->socket));
    MsgpackWriter idle = connection->sending;
    connection->sending = connection->output;
    connection->output = idle;
    size_t count = 2 * connection->sending.attachments.count + 2;
    uv_buf_t *buffers = mem_zalloc_over_budget(count * sizeof *buffers);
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
        connection_schedule_receive(connection);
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
