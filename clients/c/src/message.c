#include "message.h"

#include "error.h"

#include <string.h>

/* Below this many bytes, a copy is cheaper than one more part in the write. */
enum { COPY_BELOW = 4096, CHUNK_SIZE = 16384 };

static const struct {
    const char *dtype;
    size_t size;
} types[] = {
    [SCAST_F32] = {"<f4", 4}, [SCAST_F64] = {"<f8", 8}, [SCAST_U8] = {"u1", 1},
    [SCAST_I32] = {"<i4", 4}, [SCAST_I64] = {"<i8", 8},
};

size_t scast_type_size(scast_type type) {
    return (size_t)type < sizeof types / sizeof *types ? types[type].size : 0;
}

bool scast_message_fits(scast_message *message, size_t rows, size_t row_size) {
    /* The server would close the connection on such a message, so it is never sent. */
    if (!message->status && row_size && rows > (message->limit - message->size) / row_size)
        message->status = scast_fail(SCAST_INVALID,
                                     "the call is over the server's limit of %zu bytes a message: "
                                     "send fewer rows a call, or raise its --max-message",
                                     message->limit);
    return !message->status;
}

static int write_bytes(void *context, const char *bytes, size_t size) {
    scast_message *message = context;
    if (!scast_message_fits(message, size, 1))
        return -1;
    message->size += size;
    if (size && msgpack_vrefbuffer_write(&message->parts, bytes, size) != 0)
        message->status = scast_no_memory();
    return message->status ? -1 : 0;
}

bool scast_message_init(scast_message *message) {
    *message = (scast_message){.limit = UINT32_MAX};
    msgpack_packer_init(&message->packer, message, write_bytes);
    if (!msgpack_vrefbuffer_init(&message->parts, COPY_BELOW, CHUNK_SIZE))
        return false;
    if (msgpack_zone_init(&message->scratch, CHUNK_SIZE))
        return true;
    msgpack_vrefbuffer_destroy(&message->parts);
    return false;
}

void scast_message_finish(scast_message *message) {
    msgpack_vrefbuffer_destroy(&message->parts);
    msgpack_zone_destroy(&message->scratch);
}

void scast_message_reset(scast_message *message) {
    msgpack_vrefbuffer_clear(&message->parts);
    msgpack_zone_clear(&message->scratch);
    message->size = 0;
    message->status = SCAST_OK;
}

void scast_message_reject(scast_message *message, const char *subject, const char *problem) {
    if (!message->status)
        message->status = scast_fail(SCAST_INVALID, "%s: %s", subject, problem);
}

void scast_pack_text(scast_message *message, const char *text) {
    msgpack_pack_str_with_body(&message->packer, text, strlen(text));
}

void scast_message_begin(scast_message *message, const char *method, bool request) {
    msgpack_pack_array(&message->packer, request ? 4 : 3);
    msgpack_pack_int(&message->packer, request ? SCAST_REQUEST : SCAST_NOTIFICATION);
    if (request)
        msgpack_pack_int(&message->packer, 0);
    if (method)
        scast_pack_text(message, method);
    else
        scast_message_reject(message, "method", "it is NULL");
    msgpack_pack_array(&message->packer, 1);
}

void scast_pack_typed(scast_message *message, scast_type type, size_t rank, const size_t *shape,
                      const void *data) {
    msgpack_packer *packer = &message->packer;
    msgpack_pack_map(packer, 3);
    scast_pack_text(message, "dtype");
    scast_pack_text(message, types[type].dtype);
    scast_pack_text(message, "shape");
    msgpack_pack_array(packer, rank);
    size_t size = types[type].size;
    for (size_t i = 0; i < rank && scast_message_fits(message, shape[i], size); i++) {
        msgpack_pack_uint64(packer, shape[i]);
        size *= shape[i];
    }
    scast_pack_text(message, "data");
    msgpack_pack_bin_with_body(packer, data, size);
}
