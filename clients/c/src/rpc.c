#include "rpc.h"

#include "msgpack_values.h"
#include "pack_args.h"
#include "peer_user_check.h"

#include <stdio.h>

enum { READ_SIZE = 65536 };

static scast_status send_hello(scast_rpc *rpc, const scast_arg *args) {
    scast_message hello;
    if (!scast_message_init(&hello))
        return scast_no_memory();
    scast_message_begin(&hello, "hello", true);
    scast_pack_args(&hello, args, 0);
    msgpack_unpacked answer = {0};
    scast_status status = hello.status;
    if (!status)
        status = scast_rpc_write(rpc, msgpack_vrefbuffer_vec(&hello.parts),
                                 msgpack_vrefbuffer_veclen(&hello.parts));
    if (!status)
        status = scast_rpc_await(rpc, &answer);
    if (!status)
        status = scast_rpc_unwrap(&answer);
    int64_t limit =
        scast_integer_of(map_field(map_field(&answer.data, "limits"), "max_message"), -1);
    rpc->limit = limit >= 1 && limit < UINT32_MAX ? (size_t)limit : UINT32_MAX;
    rpc->id = scast_integer_of(map_field(&answer.data, "_connection"), -1);
    msgpack_unpacked_destroy(&rpc->hello);
    rpc->hello = answer;
    scast_message_finish(&hello);
    return status;
}

scast_status scast_rpc_open(scast_rpc *rpc, const char *address, const char *token) {
    rpc->last_words[0] = '\0';
    rpc->unpacker = msgpack_unpacker_new(READ_SIZE);
    scast_status status =
        rpc->unpacker ? scast_connection_open(&rpc->connection, address) : scast_no_memory();
    if (!status && !*token)
        status = scast_check_owner(rpc->connection.fd);
    if (!status)
        status = send_hello(rpc, SCAST_ARGS(scast_text(*token ? "token" : NULL, token)));
    if (!status)
        return SCAST_OK;
    scast_rpc_close(rpc);
    return scast_fail(status, "cannot connect to %s: %s", address, scast_error());
}

scast_status scast_rpc_replace(scast_rpc *rpc, int64_t id) {
    scast_status status = send_hello(rpc, SCAST_ARGS(scast_integer("_replaces", id)));
    if (status)
        scast_rpc_close(rpc);
    return status;
}

void scast_rpc_close(scast_rpc *rpc) {
    scast_connection_close(&rpc->connection);
    msgpack_unpacked_destroy(&rpc->hello);
    if (rpc->unpacker)
        msgpack_unpacker_free(rpc->unpacker);
    rpc->unpacker = NULL;
}

scast_status scast_refusal(const msgpack_object *error) {
    Text method = as_text(map_field(error, "method"));
    Text code = as_text(map_field(error, "code"));
    Text message = as_text(map_field(error, "message"));
    return scast_fail(SCAST_REFUSED, "%.*s: %.*s%s%.*s", (int)code.size, code.data,
                      (int)method.size, method.data, method.size ? ": " : "", (int)message.size,
                      message.data);
}

scast_status scast_rpc_unwrap(msgpack_unpacked *response) {
    const msgpack_object *error = item_at(&response->data, 2);
    response->data = *item_at(&response->data, 3);
    return is_nil(error) ? SCAST_OK : scast_refusal(error);
}

static bool is_message(msgpack_object value, int kind, uint32_t length) {
    return value.type == MSGPACK_OBJECT_ARRAY && value.via.array.size == length &&
           value.via.array.ptr->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
           value.via.array.ptr->via.i64 == kind;
}

static void take_event(scast_rpc *rpc, msgpack_unpacked *event) {
    const msgpack_object *body = event_fields(&event->data);
    if (text_is(as_text(item_at(&event->data, 1)), "error") && is_nil(map_field(body, "method"))) {
        scast_refusal(body);
        (void)snprintf(rpc->last_words, sizeof rpc->last_words, "%s", scast_error());
    }
    scast_events_add(rpc->events, &event->data);
    msgpack_unpacked_destroy(event);
}

static scast_status receive(scast_rpc *rpc, size_t *size) {
    msgpack_unpacker *unpacker = rpc->unpacker;
    if (!msgpack_unpacker_reserve_buffer(unpacker, READ_SIZE))
        return scast_fail(SCAST_DISCONNECTED, "out of memory for the server's answer");
    scast_status status = scast_connection_read(&rpc->connection, msgpack_unpacker_buffer(unpacker),
                                                msgpack_unpacker_buffer_capacity(unpacker), size);
    msgpack_unpacker_buffer_consumed(unpacker, *size);
    if (status && rpc->last_words[0])
        scast_fail(status, "%s (%s)", scast_error(), rpc->last_words);
    return status;
}

/* At most one receive, so that a flood of events cannot keep the caller here. */
scast_status scast_rpc_read(scast_rpc *rpc, msgpack_unpacked *response, int64_t *progress) {
    for (size_t size = 0;;) {
        msgpack_unpack_return state = msgpack_unpacker_next(rpc->unpacker, response);
        if (state == MSGPACK_UNPACK_CONTINUE && size)
            return SCAST_OK;
        if (state == MSGPACK_UNPACK_CONTINUE) {
            scast_status status = receive(rpc, &size);
            if (status || !size)
                return status;
            *progress = scast_now();
        } else if (state == MSGPACK_UNPACK_SUCCESS &&
                   is_message(response->data, SCAST_RESPONSE, 4)) {
            return SCAST_OK;
        } else if (state == MSGPACK_UNPACK_SUCCESS &&
                   is_message(response->data, SCAST_NOTIFICATION, 3)) {
            take_event(rpc, response);
        } else {
            return scast_fail(SCAST_DISCONNECTED, "the answer is not from a spritecast server");
        }
    }
}

/* It reads while it waits, since a server takes no calls from a client with many unread events. */
scast_status scast_rpc_write(scast_rpc *rpc, const struct iovec *parts, size_t count) {
    scast_status status = SCAST_OK;
    int64_t deadline = 0;
    for (size_t done = 0, sent = 0; count > 0 && !status;) {
        status = scast_connection_write(&rpc->connection, parts, count, done, &sent);
        for (done += sent; count > 0 && done >= parts->iov_len; parts++, count--)
            done -= parts->iov_len;
        if (status || !count)
            break;
        if (sent || deadline == 0)
            deadline = scast_now() + rpc->connection.timeout;
        if (!scast_connection_wait(&rpc->connection, true, deadline))
            return scast_connection_timed_out(&rpc->connection);
        msgpack_unpacked none = {0};
        status = scast_rpc_read(rpc, &none, &(int64_t){0});
        msgpack_unpacked_destroy(&none);
    }
    return status;
}

scast_status scast_rpc_await(scast_rpc *rpc, msgpack_unpacked *response) {
    for (int64_t progress = scast_now();;) {
        scast_status status = scast_rpc_read(rpc, response, &progress);
        if (status || response->data.type != MSGPACK_OBJECT_NIL)
            return status;
        if (!scast_connection_wait(&rpc->connection, false, progress + rpc->connection.timeout))
            return scast_connection_timed_out(&rpc->connection);
    }
}
