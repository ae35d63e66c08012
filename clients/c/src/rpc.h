/* MessagePack-RPC over a connection. Responses come in order, so every request has the id 0. */
#pragma once

#include "connection.h"
#include "error.h"
#include "events.h"

typedef struct {
    scast_connection connection;
    scast_events *events;
    msgpack_unpacker *unpacker;        /* NULL when closed */
    size_t limit;                      /* the server's, on a message */
    int64_t id;                        /* the server's for this connection, or -1 */
    msgpack_unpacked hello;            /* the result of the last */
    char last_words[SCAST_ERROR_SIZE]; /* a server that closes the connection gives its reason */
} scast_rpc;

/* Connects and says hello. `events`, and the connection's wakeup and timeout, are set. */
scast_status scast_rpc_open(scast_rpc *rpc, const char *address, const char *token);
/* Has the server end an earlier connection, and waits until it has. A failure closes this one. */
scast_status scast_rpc_replace(scast_rpc *rpc, int64_t id);
void scast_rpc_close(scast_rpc *rpc);

/* Reads what has come, up to the first response, and queues the events. Without a response, the
 * data of `response` is nil. `progress` is set to the present time if any byte came. */
scast_status scast_rpc_read(scast_rpc *rpc, msgpack_unpacked *response, int64_t *progress);

/* These two block. No response may be owed while writing. */
scast_status scast_rpc_write(scast_rpc *rpc, const struct iovec *parts, size_t count);
scast_status scast_rpc_await(scast_rpc *rpc, msgpack_unpacked *response);

/* A response's error as SCAST_REFUSED, or else SCAST_OK. Either way it becomes its result. */
scast_status scast_rpc_unwrap(msgpack_unpacked *response);
/* Reports the server's {code, message} as SCAST_REFUSED. */
scast_status scast_refusal(const msgpack_object *error);
