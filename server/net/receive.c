// From a connection's bytes to its messages, with fair turns and back-pressure.
#include "server/net/connection_state.h"

#include "base/log.h"
#include "base/platform/socket.h"
#include "server/net/connection.h"

#include <limits.h>

#define TURN_SECONDS 0.0005
// After a run's notice, its client may add to it for half this long without another.
#define RUN_SECONDS 0.002

static void set_reading(Connection *connection, bool on);

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    static char waste[1 << 16];
    Connection *connection = handle->data;
    (void)suggested;
    Text room = connection->ending ? (Text){waste, sizeof waste}
                                   : receive_buffer_room(&connection->receive_buffer);
    *buffer = (uv_buf_t){.base = (char *)room.data, .len = MIN(room.size, INT_MAX)};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    Connection *connection = stream->data;
    if (size == UV_ENOBUFS)
        log_limited("%s: closed, as the system is out of memory", connection->name);
    if (size < 0) { // every whole message has been handed over before a read
        set_reading(connection, false);
        connection->peer_done = true;
        if (size == UV_ECONNRESET)
            connection_break(connection);
        if (connection->shm && connection->shm->run.kind && !connection->ending)
            connection_receive(connection); // which ends it, after the rest of the run
        else if (!connection->held)
            connection_end(connection);
    } else if (size && !connection->ending) {
        connection->set->received += (uint64_t)size;
        connection->progress = seconds_now();
        receive_buffer_add(&connection->receive_buffer, (size_t)size);
        connection_receive(connection);
        // While more waits to be read, or a reply is due, nothing is held back for long. One that
        // is `sending` may have left already, and so cannot carry the acknowledgement.
        if (stream->type == UV_TCP && (size_t)size < buffer->len && !connection->output.size &&
            !connection_closing(connection))
            socket_acknowledge(socket_number(&connection->socket));
    }
}

static void set_reading(Connection *connection, bool on) {
    if (on == connection->reading || connection->peer_done || connection_closing(connection))
        return;
    connection->reading = on;
    if (!on)
        uv_read_stop(&connection->socket.stream);
    else if (uv_read_start(&connection->socket.stream, on_allocate, on_read))
        connection_drop(connection);
}

static bool turn_is_over(Connection *connection) {
    double now = seconds_now();
    if (connection->turn != connection->set->turn) {
        connection->turn = connection->set->turn;
        connection->turn_start = now;
    }
    return now - connection->turn_start > TURN_SECONDS;
}

// The receipts take a descriptor, and setting up takes two more for a moment.
static void share_memory(Connection *connection, Notice request) {
    ConnectionSet *set = connection->set;
    if (set->sockets + 3 <= set->max_sockets)
        connection->shm = shm_offer(socket_number(&connection->socket));
    if (!connection->shm) {
        notice_write(connection_output(connection), (Notice){NOTICE_SHARE, 0, 0});
        return;
    }
    connection->shm->takes_parts = request.size;
    set->sockets++;
}

// A notice that does not apply goes on as a call, and is refused as any other bad one.
static Notice notice_for(const Connection *connection, const Incoming *incoming) {
    if (connection->socket.handle.type == UV_TCP || incoming->cut)
        return (Notice){0};
    Notice notice = notice_read(incoming);
    bool applies = notice.kind == NOTICE_SHARE ? !connection->spoken : connection->shm != NULL;
    return applies ? notice : (Notice){0};
}

static void look_at_runs(uv_timer_t *timer) {
    ConnectionSet *set = timer->data;
    double now = seconds_now();
    LIST_EACH(link, &set->all) {
        Connection *connection = CONTAINER(link, Connection, link);
        if (connection->look_at > now) {
            uv_timer_start(timer, look_at_runs, 1, 0);
        } else if (connection->look_at) {
            connection->look_at = 0;
            connection_receive(connection);
        }
    }
}

static void look_again_soon(Connection *connection) {
    connection->look_at = seconds_now() + RUN_SECONDS;
    if (!uv_is_active((uv_handle_t *)&connection->set->run_timer))
        uv_timer_start(&connection->set->run_timer, look_at_runs, 1, 0);
}

static bool handle_notice(Connection *connection, Notice notice, Error *error) {
    if (notice.kind == NOTICE_SHARE)
        share_memory(connection, notice);
    else if (!shm_begin(connection->shm, notice, error))
        return false;
    else if (notice.kind == NOTICE_RUN)
        look_again_soon(connection);
    connection->spoken = true;
    receive_buffer_consume(&connection->receive_buffer);
    return true;
}

static void deliver(Connection *connection, ReceiveBuffer *receive_buffer, Incoming *incoming) {
    incoming->early_stats = receive_buffer->early_stats;
    connection->spoken = true;
    connection->asked = incoming->data[0] == 0x94;
    connection->may_ahead = !incoming->block;
    connection->set->handlers.message(connection->session, incoming);
    if (connection->held) {
        connection->kept[0] = mem_retain(receive_buffer->block);
        connection->kept[1] = mem_retain(receive_buffer->early_stats);
    }
    receive_buffer_consume(receive_buffer);
}

static void refuse(Connection *connection, Error *error) {
    if (!connection->admitted && error->code == ERROR_LIMIT_EXCEEDED)
        error_set(error, ERROR_UNAUTHORIZED,
                  "this server needs a token: first call hello with it, in at most %d bytes",
                  LIMIT_BYTES_BEFORE_HELLO);
    connection_refuse(connection, error);
}

// While a small call waits, as for a frame, the next message may arrive, if memory is plentiful.
static bool may_receive(const Connection *connection) {
    if (connection->ending || connection_backed_up(connection))
        return false;
    if (!connection->held)
        return true;
    uint64_t coming = scan_least_size(&connection->receive_buffer.scan);
    if (connection->shm)
        coming += scan_least_size(&connection->shm->receive_buffer.scan);
    return connection->may_ahead && connection->admitted && mem_used() + coming < mem_limit() / 2;
}

typedef enum Progress { PROGRESS_MADE, PROGRESS_NEEDS_BYTES, PROGRESS_HELD } Progress;

static Progress take_next(Connection *connection) {
    Incoming incoming;
    Error error = {0};
    size_t most = connection->admitted ? connection->set->max_message : LIMIT_BYTES_BEFORE_HELLO;
    ShmTransport *shm = connection->shm;
    ScanResult result = shm ? shm_next(shm, most, &incoming, &error) : SCAN_MORE;
    if (shm) {
        connection->set->received += shm->copied;
        shm->copied = 0;
        receive_buffer_report_progress(&shm->receive_buffer, &connection->set->handlers);
    }
    ReceiveBuffer *receive_buffer =
        result == SCAN_MORE ? &connection->receive_buffer : &shm->receive_buffer;
    if (result == SCAN_MORE) {
        result = receive_buffer_next(receive_buffer, most, &incoming, &error);
        receive_buffer_report_progress(receive_buffer, &connection->set->handlers);
        Notice notice = result == SCAN_DONE ? notice_for(connection, &incoming) : (Notice){0};
        if (shm && result == SCAN_DONE)
            shm_end_run(shm, notice);
        if (notice.kind && handle_notice(connection, notice, &error))
            return PROGRESS_MADE;
    }
    if (result == SCAN_MORE)
        return PROGRESS_NEEDS_BYTES;
    if (connection->held)
        return PROGRESS_HELD;
    if (error.code)
        refuse(connection, &error);
    else
        deliver(connection, receive_buffer, &incoming);
    return PROGRESS_MADE;
}

void connection_receive(Connection *connection) {
    Progress progress = PROGRESS_MADE;
    list_remove(&connection->ready);
    while (progress == PROGRESS_MADE && may_receive(connection)) {
        if (turn_is_over(connection)) {
            connection_schedule_receive(connection);
            break;
        }
        progress = take_next(connection);
    }
    bool hungry = progress == PROGRESS_NEEDS_BYTES && may_receive(connection);
    if (hungry && connection->peer_done && !connection->held)
        connection_end(connection);
    set_reading(connection, hungry || (connection->ending && !connection->held));
}
