/* MessagePack-RPC over a link. A call is scast_rpc_begin, its argument map, then scast_rpc_end. */
#ifndef SCAST_RPC_H
#define SCAST_RPC_H

#include "error.h"
#include "link.h"
#include "message.h"

struct scast_client {
    scast_link link;
    scast_message message;
    msgpack_unpacker unpacker;
    msgpack_unpacked reply;
    msgpack_object result; /* of the last request; lives until the next */
    uint32_t request;      /* the last id used */
    bool waiting;          /* whether the message being built is a request */
    bool urgent;           /* whether it ends a burst */
    char lost[SCAST_ERROR_SIZE];
};

/* An unconnected client, or NULL without memory. */
scast_client *scast_rpc_create(void);
void scast_rpc_destroy(scast_client *client);

/* NULL, with the error set, when there is no connection. */
scast_message *scast_rpc_begin(scast_client *client, const char *method, bool wait);
scast_status scast_rpc_end(scast_client *client);

/* A map's value; nil when `map` is no map or lacks the key. */
msgpack_object scast_field(msgpack_object map, const char *key);

/* Reports the server's {code, message} as SCAST_REFUSED. */
scast_status scast_refusal(msgpack_object error);

#endif
