#include "server/net/loop.h"

#include "base/log.h"

#include <math.h>

#define TURN_SECONDS 0.0005
#define LINGER_SECONDS 2
#define STALL_SECONDS 5
// What may wait to be sent, as a rule and when memory is scarce.
enum { MOST_BACKLOG = 1 << 20, MOST_QUEUED = 4 << 20, SCARCE_BACKLOG = 4096 };
// What a stalled connection may hold when memory is scarce.
enum { HOG_INPUT = 1 << 20, HOG_OUTPUT = 1 << 16 };

static uv_stream_t *stream_of(Connection *connection) {
    return (uv_stream_t *)&connection->tcp;
}

static bool is_closing(Connection *connection) {
    return uv_is_closing((uv_handle_t *)&connection->tcp);
}

static size_t connection_backlog(const Connection *connection) {
    return connection->output.size + connection->sending.size;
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
    inbox_finish(&connection->inbox);
    writer_finish(&connection->output);
    writer_finish(&connection->sending);
    connection->net->sockets--;
    net_wake(connection->net);
    mem_release(connection);
}

void connection_drop(Connection *connection) {
    connection->doomed = connection->ending = true;
    if (!connection->held && !is_closing(connection))
        uv_close((uv_handle_t *)&connection->tcp, on_closed);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    static char waste[1 << 16];
    Connection *connection = handle->data;
    (void)suggested;
    Text room = connection->ending ? (Text){waste, sizeof waste} : inbox_room(&connection->inbox);
    *buffer = (uv_buf_t){.base = (char *)room.data, .len = room.size};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    Connection *connection = stream->data;
    (void)buffer;
    if (size == UV_ENOBUFS)
        log_limited("%s: closed, as the system is out of memory", connection->name);
    if (size < 0) { // every whole message has been handed over before a read
        uv_read_stop(stream);
        connection->peer_done = true;
        connection->reading = false;
        connection_end(connection);
    } else if (size && !connection->ending) {
        connection->net->received += (uint64_t)size;
        connection->progress = seconds_now();
        inbox_add(&connection->inbox, (size_t)size);
        connection_pump(connection);
    }
}

static void set_reading(Connection *connection, bool on) {
    if (on == connection->reading || connection->peer_done || is_closing(connection))
        return;
    connection->reading = on;
    if (!on)
        uv_read_stop(stream_of(connection));
    else if (uv_read_start(stream_of(connection), on_allocate, on_read))
        connection_drop(connection);
}

static bool turn_is_over(Connection *connection) {
    double now = seconds_now();
    if (connection->turn != connection->net->turn) {
        connection->turn = connection->net->turn;
        connection->turn_start = now;
    }
    return now - connection->turn_start > TURN_SECONDS;
}

void connection_pump(Connection *connection) {
    Net *net = connection->net;
    list_remove(&connection->ready);
    while (!connection->held && !connection->ending &&
           connection_backlog(connection) < (mem_scarce() ? SCARCE_BACKLOG : MOST_BACKLOG)) {
        if (turn_is_over(connection)) {
            list_append(&net->ready, &connection->ready);
            break;
        }
        Incoming incoming;
        Error error = {0};
        size_t most = connection->admitted ? net->options.max_message : LIMIT_BYTES_BEFORE_HELLO;
        ScanResult result = inbox_next(&connection->inbox, most, &incoming, &error);
        if (result == SCAN_MORE) {
            set_reading(connection, true);
            return;
        }
        if (result == SCAN_DONE) {
            net->handlers.message(connection->client, &incoming);
            if (!connection->held)
                inbox_consume(&connection->inbox);
            continue;
        }
        if (!connection->admitted && error.code == ERROR_LIMIT_EXCEEDED)
            error_set(&error, ERROR_UNAUTHORIZED,
                      "this server needs a token: first call hello with it, in at most %d bytes",
                      LIMIT_BYTES_BEFORE_HELLO);
        connection_refuse(connection, &error);
    }
    set_reading(connection, connection->ending && !connection->held);
}

void connection_hold(Connection *connection) {
    connection->held = true;
}

void connection_resume(Connection *connection) {
    connection->held = false;
    inbox_consume(&connection->inbox);
    list_append(&connection->net->ready, &connection->ready);
    if (connection->doomed)
        connection_drop(connection);
}

void connection_set_admitted(Connection *connection, bool admitted) {
    connection->admitted = admitted;
    connection->deadline = admitted ? INFINITY : seconds_now() + LIMIT_SECONDS_BEFORE_HELLO;
}

Writer *connection_output(Connection *connection) {
    list_append(&connection->net->writing, &connection->writing);
    return &connection->output;
}

size_t connection_queued(const Connection *connection) {
    return connection->output.bytes.count;
}

bool connection_congested(Connection *connection) {
    bool stuck = mem_scarce() && uv_stream_get_write_queue_size(stream_of(connection));
    return connection_queued(connection) > (stuck ? SCARCE_BACKLOG : MOST_QUEUED);
}

const char *connection_name(const Connection *connection) {
    return connection->name;
}

// Closing with unread bytes would reset the connection and could destroy the last reply. So it
// shuts its own side, and discards what comes until the peer closes too.
void connection_end(Connection *connection) {
    connection->ending = true;
    connection_output(connection);
    set_reading(connection, !connection->held);
}

void connection_refuse(Connection *connection, const Error *error) {
    bool before = mem_overdraft(true);
    log_limited("%s: closed: %s", connection->name, error->message);
    write_notification_head(connection_output(connection), "error");
    write_error(&connection->output, error, NULL);
    mem_overdraft(before);
    connection_end(connection);
}

static void on_written(uv_write_t *request, int status) {
    Connection *connection = request->handle->data;
    // A client that has gone may still have calls to be read, so only the replies are given up.
    connection->broken |= status < 0;
    connection->progress = seconds_now();
    writer_reset(&connection->sending);
    connection_output(connection);
    list_append(&connection->net->ready, &connection->ready);
    net_wake(connection->net);
}

static void start_write(Connection *connection) {
    Writer idle = connection->sending;
    connection->sending = connection->output;
    connection->output = idle;
    size_t count = 2 * connection->sending.attachments.count + 1;
    bool before = mem_overdraft(true);
    uv_buf_t *buffers = mem_alloc(count * sizeof *buffers);
    mem_overdraft(before);
    for (size_t i = 0; buffers && i < count; i++) {
        Text piece = writer_piece(&connection->sending, i);
        buffers[i] = (uv_buf_t){.base = (char *)piece.data, .len = piece.size};
    }
    if (!buffers || connection->sending.failed) {
        connection_drop(connection);
    } else if (uv_write(&connection->write, stream_of(connection), buffers, (unsigned)count,
                        on_written)) {
        connection->write.handle = stream_of(connection);
        on_written(&connection->write, -1);
    }
    mem_release(buffers);
}

static void on_shut(uv_shutdown_t *request, int status) {
    if (status < 0)
        connection_drop(request->handle->data);
}

void connection_flush(Connection *connection) {
    list_remove(&connection->writing);
    if (is_closing(connection) || connection->sending.size)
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
        if (uv_shutdown(&connection->shutdown, stream_of(connection), on_shut))
            connection_drop(connection);
    } else if (connection->peer_done) {
        connection_drop(connection);
    }
}

void connection_check(Connection *connection, double now) {
    size_t unsent = uv_stream_get_write_queue_size(stream_of(connection));
    if (unsent != connection->unsent || connection->held)
        connection->progress = now;
    connection->unsent = unsent;
    bool hog =
        (connection->inbox.capacity > HOG_INPUT || connection_backlog(connection) > HOG_OUTPUT) &&
        now - connection->progress > STALL_SECONDS && mem_scarce();
    if (hog && !is_closing(connection))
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
    else if (!(connection->client = net->handlers.open(net->handlers.context, connection)))
        error_set_no_memory(&error);
    if (!error.code) {
        net->clients++;
        set_reading(connection, true);
        return;
    }
    connection_refuse(connection, &error);
    if (last_socket) { // there is none to linger with
        connection_flush(connection);
        connection_drop(connection);
    }
}

void connection_accept(Net *net) {
    bool before = mem_overdraft(true); // their number is limited
    Connection *connection = mem_zalloc(sizeof *connection);
    if (connection) {
        connection->net = net;
        connection->tcp.data = connection;
        connection->deadline = INFINITY;
        uv_tcp_init(&net->loop, &connection->tcp);
        list_append(&net->connections, &connection->link);
        net->sockets++;
        struct sockaddr_storage peer = {0};
        if (uv_accept((uv_stream_t *)&net->listener, stream_of(connection))) {
            connection_drop(connection);
        } else {
            uv_tcp_nodelay(&connection->tcp, 1);
            uv_tcp_keepalive(&connection->tcp, 1, 60);
            uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&peer, &(int){sizeof peer});
            format_address(&peer, connection->name);
            admit(connection);
        }
    }
    net->accept_waiting = !connection;
    mem_overdraft(before);
}
