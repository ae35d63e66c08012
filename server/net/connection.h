// What the server may do with one connection, on the event loop's thread.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/net/handlers.h"

// The connection hands over nothing more until it is resumed, which slows the sender.
void connection_hold(Connection *connection);
void connection_resume(Connection *connection);
// While it is held: some of a later message has arrived.
bool connection_has_more(const Connection *connection);
// Nobody will read its output. Messages that had arrived in full are still handed over.
bool connection_abandoned(const Connection *connection);
// Until it is admitted, a connection has a few bytes and seconds to present a token in.
void connection_set_admitted(Connection *connection, bool admitted);
bool connection_admitted(const Connection *connection);
// What is written here is sent. It may pass the memory budget: a connection with a backlog takes no
// more calls.
MsgpackWriter *connection_output(Connection *connection);
// The bytes written that wait behind those being sent. Large blocks, which only replies have, do
// not count.
size_t connection_queued(const Connection *connection);
// So much waits that what is optional should be left out.
bool connection_congested(Connection *connection);
// Takes no more messages, and closes once the output has arrived.
void connection_end(Connection *connection);
// The same, after an `error` event.
void connection_refuse(Connection *connection, const Error *error);
// It is random, so that it names no connection of another server, and a double holds it exactly.
uint64_t connection_id(const Connection *connection);
const char *connection_name(const Connection *connection);
