#include "rpc.h"

#include <stdio.h>
#include <string.h>

enum { REQUEST, RESPONSE, NOTIFICATION };
enum { READ_SIZE = 65536 };

scast_client *scast_rpc_create(void) {
    scast_client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->link.fd = -1;
    msgpack_unpacked_init(&client->reply);
    if (msgpack_unpacker_init(&client->unpacker, READ_SIZE)) {
        if (scast_message_init(&client->message))
            return client;
        msgpack_unpacker_destroy(&client->unpacker);
    }
    free(client);
    return NULL;
}

void scast_rpc_destroy(scast_client *client) {
    if (!client)
        return;
    scast_link_close(&client->link);
    scast_message_finish(&client->message);
    msgpack_unpacked_destroy(&client->reply);
    msgpack_unpacker_destroy(&client->unpacker);
    free(client);
}

static msgpack_object_str text_of(msgpack_object value) {
    return value.type == MSGPACK_OBJECT_STR ? value.via.str : (msgpack_object_str){0, ""};
}

static bool is_text(msgpack_object value, const char *wanted) {
    msgpack_object_str text = text_of(value);
    return text.size == strlen(wanted) && memcmp(text.ptr, wanted, text.size) == 0;
}

static bool is_number(msgpack_object value, uint64_t wanted) {
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER && value.via.u64 == wanted;
}

static bool is_message(msgpack_object value, uint64_t kind, uint32_t length) {
    return value.type == MSGPACK_OBJECT_ARRAY && value.via.array.size == length &&
           is_number(value.via.array.ptr[0], kind);
}

msgpack_object scast_field(msgpack_object map, const char *key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (is_text(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

scast_status scast_refusal(msgpack_object error) {
    msgpack_object_str method = text_of(scast_field(error, "method"));
    msgpack_object_str code = text_of(scast_field(error, "code"));
    msgpack_object_str message = text_of(scast_field(error, "message"));
    return scast_fail(SCAST_REFUSED, "%.*s: %.*s%s%.*s", (int)code.size, code.ptr, (int)method.size,
                      method.ptr, method.size ? ": " : "", (int)message.size, message.ptr);
}

/* Half a message may be on the wire, so the link is of no more use. */
static scast_status hang_up(scast_client *client) {
    scast_link_close(&client->link);
    (void)snprintf(client->lost, sizeof client->lost, "%s", scast_error());
    return SCAST_DISCONNECTED;
}

static scast_status read_message(scast_client *client) {
    msgpack_unpacker *unpacker = &client->unpacker;
    msgpack_unpack_return state = MSGPACK_UNPACK_CONTINUE;
    while ((state = msgpack_unpacker_next(unpacker, &client->reply)) == MSGPACK_UNPACK_CONTINUE) {
        size_t size = 0;
        if (!msgpack_unpacker_reserve_buffer(unpacker, READ_SIZE))
            return scast_fail(SCAST_DISCONNECTED, "out of memory for the server's answer");
        if (scast_link_read(&client->link, msgpack_unpacker_buffer(unpacker),
                            msgpack_unpacker_buffer_capacity(unpacker), &size))
            return SCAST_DISCONNECTED;
        msgpack_unpacker_buffer_consumed(unpacker, size);
    }
    msgpack_object message = client->reply.data;
    if (state == MSGPACK_UNPACK_SUCCESS && (is_message(message, NOTIFICATION, 3) ||
                                            (is_message(message, RESPONSE, 4) &&
                                             is_number(message.via.array.ptr[1], client->request))))
        return SCAST_OK;
    return scast_fail(SCAST_DISCONNECTED, "the answer is not from a spritecast server");
}

static scast_status await_response(scast_client *client) {
    /* A server that closes the connection gives its reason in an error event first. */
    char reason[SCAST_ERROR_SIZE] = "";
    while (read_message(client) == SCAST_OK) {
        const msgpack_object *part = client->reply.data.via.array.ptr;
        if (is_number(part[0], RESPONSE)) {
            client->result = part[3];
            return part[2].type == MSGPACK_OBJECT_NIL ? SCAST_OK : scast_refusal(part[2]);
        }
        if (is_text(part[1], "error") && part[2].type == MSGPACK_OBJECT_ARRAY &&
            part[2].via.array.size == 1) {
            scast_refusal(part[2].via.array.ptr[0]);
            (void)snprintf(reason, sizeof reason, "%s", scast_error());
        }
    }
    if (reason[0])
        scast_fail(SCAST_DISCONNECTED, "%s (%s)", scast_error(), reason);
    return hang_up(client);
}

scast_message *scast_rpc_begin(scast_client *client, const char *method, bool wait) {
    if (!client || client->link.fd < 0) {
        scast_fail(SCAST_DISCONNECTED, "%s", client ? client->lost : "not connected");
        return NULL;
    }
    scast_message *message = &client->message;
    client->waiting = wait;
    client->urgent = wait || (method && strcmp(method, "step") == 0);
    msgpack_pack_array(&message->packer, wait ? 4 : 3);
    msgpack_pack_int(&message->packer, wait ? REQUEST : NOTIFICATION);
    if (wait)
        msgpack_pack_uint32(&message->packer, ++client->request);
    if (method)
        scast_pack_text(message, method);
    else
        scast_message_reject(message, "method", "it is NULL");
    msgpack_pack_array(&message->packer, 1);
    return message;
}

scast_status scast_rpc_end(scast_client *client) {
    scast_message *message = &client->message;
    scast_status status = message->status;
    if (!status &&
        scast_link_write(&client->link, msgpack_vrefbuffer_vec(&message->parts),
                         msgpack_vrefbuffer_veclen(&message->parts),
                         client->urgent || msgpack_vrefbuffer_veclen(&message->parts) > 1))
        status = hang_up(client);
    scast_message_reset(message);
    return !status && client->waiting ? await_response(client) : status;
}
