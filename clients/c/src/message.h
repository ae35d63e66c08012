/* One outgoing message. Large arrays are referred to, not copied, so they must outlive the send.
 * The first failure sticks in `status` and turns the later steps into no-ops. */
#pragma once

#include "spritecast.h"

#include <msgpack.h>

enum { SCAST_REQUEST, SCAST_RESPONSE, SCAST_NOTIFICATION };

typedef struct {
    msgpack_packer packer;
    msgpack_vrefbuffer parts;
    msgpack_zone scratch; /* gathered arrays */
    size_t size, limit;
    scast_status status;
} scast_message;

/* The message must stay at its address. False without memory. */
bool scast_message_init(scast_message *message);
void scast_message_finish(scast_message *message);
void scast_message_reset(scast_message *message);
/* Packs a call up to its map of arguments. */
void scast_message_begin(scast_message *message, const char *method, bool request);

/* Records a wrong argument, as "subject: problem". */
void scast_message_reject(scast_message *message, const char *subject, const char *problem);

/* Whether rows of that size can still be added; if not, the message has failed. */
bool scast_message_fits(scast_message *message, size_t rows, size_t row_size);

void scast_pack_text(scast_message *message, const char *text);

/* A typed map of packed numbers. `type` is not SCAST_ABSENT. */
void scast_pack_typed(scast_message *message, scast_type type, size_t rank, const size_t *shape,
                      const void *data);

/* 0 for what is not a type. */
size_t scast_type_size(scast_type type);
