#include "server/wasm/memory_net.h"

#include "protocol/framing.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct Connection {
    MsgpackWriter output;
    void *session;
};

struct Net {
    NetHandlers handlers;
    Connection connection;
    bool woken;
};

Net *net_create(const NetOptions *options, const NetHandlers *handlers, Error *error) {
    static Net net;
    net = (Net){.handlers = *handlers, .connection.output.over_budget = true};
    return &net;
}

bool memory_net_send(Net *net, const uint8_t *message, size_t size) {
    const ConnectionHandlers *handlers = &net->handlers.connection;
    Connection *connection = &net->connection;
    Scan scan = {0};
    if (!connection->session)
        connection->session = handlers->open(handlers->context, connection);
    if (!connection->session || scan_feed(&scan, message, size, size, &(Error){0}) != SCAN_DONE)
        return false;
    handlers->message(connection->session,
                      &(Incoming){.data = message, .size = size, .values = (size_t)scan.values});
    return true;
}

double memory_net_poll(Net *net, void (*receive)(const void *bytes, size_t size)) {
    MsgpackWriter *output = &net->connection.output;
    net->woken = false;
    const double wait = net->handlers.poll(net->handlers.context);
    for (size_t i = 0; output->size && i <= 2 * output->attachments.count; i++)
        receive(writer_piece(output, i).data, writer_piece(output, i).size);
    writer_reset(output);
    return net->woken ? 0 : wait;
}

void net_wake(void *net) {
    ((Net *)net)->woken = true;
}

// clang-format off
MsgpackWriter *connection_output(Connection *connection) { return &connection->output; }
const char *net_address(const Net *net) { return ""; }
const char *connection_name(const Connection *connection) { return "this page"; }
bool connection_admitted(const Connection *connection) { return true; }
uint64_t connection_id(const Connection *connection) { return 1; }

bool net_work(Net *net, Job *job) { return false; }
bool net_drop_connection(Net *net, uint64_t id) { return false; }
uint64_t net_bytes_received(const Net *net) { return 0; }
void net_watch_stdin(Net *net) {}
void net_stop(Net *net) {}
void connection_hold(Connection *connection) {}
void connection_resume(Connection *connection) {}
bool connection_has_more(const Connection *connection) { return false; }
bool connection_abandoned(const Connection *connection) { return false; }
void connection_set_admitted(Connection *connection, bool admitted) {}
size_t connection_queued(const Connection *connection) { return 0; }
bool connection_congested(Connection *connection) { return false; }
void connection_end(Connection *connection) {}
void connection_refuse(Connection *connection, const Error *error) {}
