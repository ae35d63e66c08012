#include "server/net/connection_state.h"

enum { MOST_BACKLOG = 1 << 20 };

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

static void close_session(Connection *connection) {
    if (!connection->session)
        return;
    connection->set->handlers.close(connection->session);
    connection->session = NULL;
    connection->set->sessions--;
}

static void on_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    close_session(connection);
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
    if (news && connection->held && connection->set->handlers.abandon)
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
