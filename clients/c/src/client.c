/* The public calls. */
#include "columns.h"
#include "rpc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static scast_status call_with_args(scast_client *client, const char *method, bool wait,
                                   const scast_arg *args) {
    scast_message *message = scast_rpc_begin(client, method, wait);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_args(message, args, 0);
    return scast_rpc_end(client);
}

static scast_status call_with_object(scast_client *client, const char *method, bool wait,
                                     const scast_object *object, const scast_arg *args) {
    scast_message *message = scast_rpc_begin(client, method, wait);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_object(message, object, args);
    return scast_rpc_end(client);
}

static scast_status greet(scast_client *client, const char *token) {
    scast_arg args[] = {scast_text(token && *token ? "token" : NULL, token), {.key = NULL}};
    scast_status status = scast_call(client, "hello", args);
    if (status)
        return status;
    msgpack_object limit = scast_field(scast_field(client->result, "limits"), "max_message");
    if (limit.type == MSGPACK_OBJECT_POSITIVE_INTEGER && limit.via.u64 < client->message.limit)
        client->message.limit = (size_t)limit.via.u64;
    return SCAST_OK;
}

scast_client *scast_connect(const scast_options *options) {
    scast_options chosen = options ? *options : (scast_options){.address = NULL};
    const char *address = chosen.address ? chosen.address : "127.0.0.1:7733";
    double timeout = chosen.timeout > 0 || chosen.timeout < 0 ? chosen.timeout : 60;

    scast_client *client = scast_rpc_create();
    scast_status status = client ? scast_link_open(&client->link, address, timeout)
                                 : scast_fail(SCAST_SYSTEM, "out of memory");
    if (client && !status)
        status = greet(client, chosen.token ? chosen.token : getenv("SPRITECAST_TOKEN"));
    if (!status)
        return client;
    scast_fail(status, "cannot connect to %s: %s", address, scast_error());
    scast_rpc_destroy(client);
    return NULL;
}

scast_status scast_close(scast_client *client) {
    scast_status status = scast_sync(client);
    scast_rpc_destroy(client);
    return status;
}

scast_status scast_call(scast_client *client, const char *method, const scast_arg *args) {
    return call_with_args(client, method, true, args);
}

scast_status scast_send(scast_client *client, const char *method, const scast_arg *args) {
    return call_with_args(client, method, false, args);
}

scast_status scast_create(scast_client *client, const scast_object *object) {
    return call_with_object(client, "create", true, object, NULL);
}

scast_status scast_update(scast_client *client, const scast_object *object) {
    return call_with_object(client, "update", false, object, NULL);
}

scast_status scast_update_rows(scast_client *client, const scast_object *object, size_t offset) {
    return call_with_object(client, "update", false, object,
                            SCAST_ARGS(scast_number("offset", (double)offset)));
}

scast_status scast_append(scast_client *client, const scast_object *object) {
    return call_with_object(client, "append", false, object, NULL);
}

scast_status scast_animate(scast_client *client, const scast_object *object,
                           const scast_arg *args) {
    return call_with_object(client, "animate", false, object, args);
}

scast_status scast_texture(scast_client *client, const scast_image *image) {
    if (!image || !image->id || !image->image == !image->pixels)
        return scast_fail(SCAST_INVALID, "a texture needs an id, and either image or pixels");
    scast_message *message = scast_rpc_begin(client, "texture", true);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_args(message, image->args, 2);
    scast_pack_text(message, "id");
    scast_pack_text(message, image->id);
    scast_pack_text(message, image->image ? "image" : "pixels");
    size_t shape[] = {image->height, image->width, image->channels ? image->channels : 4};
    if (image->image)
        msgpack_pack_bin_with_body(&message->packer, image->image, image->image_size);
    else
        scast_pack_typed(message, SCAST_U8, 3, shape, image->pixels);
    return scast_rpc_end(client);
}

scast_status scast_sync(scast_client *client) {
    scast_status status = scast_call(client, "sync", NULL);
    if (status)
        return status;
    msgpack_object errors = scast_field(client->result, "errors");
    if (errors.type != MSGPACK_OBJECT_ARRAY || errors.via.array.size == 0)
        return SCAST_OK;

    status = scast_refusal(errors.via.array.ptr[0]);
    msgpack_object dropped = scast_field(client->result, "dropped");
    unsigned long long more = errors.via.array.size - 1;
    if (dropped.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        more += dropped.via.u64;
    return more ? scast_fail(status, "%s (and %llu more)", scast_error(), more) : status;
}

static const char *format_of(const char *path) {
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (!ending)
        return NULL;
    if (strcasecmp(ending, ".jpg") == 0 || strcasecmp(ending, ".jpeg") == 0)
        return "jpeg";
    return strcasecmp(ending, ".png") == 0 ? "png" : NULL;
}

static scast_status save(const char *path, msgpack_object_bin bytes) {
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes.ptr, 1, bytes.size, file) == bytes.size;
    if (file && fclose(file) != 0)
        written = false;
    return written ? SCAST_OK
                   : scast_fail(SCAST_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

scast_status scast_screenshot(scast_client *client, const char *path, const scast_arg *args) {
    const char *format = format_of(path);
    if (!format)
        return scast_fail(SCAST_INVALID, "a screenshot's path ends in .png, .jpg or .jpeg");
    scast_message *message = scast_rpc_begin(client, "screenshot", true);
    if (!message)
        return SCAST_DISCONNECTED;
    scast_pack_args(message, args, 1);
    scast_pack_text(message, "format");
    scast_pack_text(message, format);
    scast_status status = scast_rpc_end(client);
    if (status)
        return status;
    msgpack_object data = scast_field(client->result, "data");
    if (data.type != MSGPACK_OBJECT_BIN)
        return scast_fail(SCAST_REFUSED, "the server's answer holds no picture");
    return save(path, data.via.bin);
}
