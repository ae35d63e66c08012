/* For `drop` and `reconnect`: a thread that owns the connection, and sends what the journal gives.
 */
#pragma once

#include "message.h"
#include "rpc.h"

typedef struct scast_sender scast_sender;

/* The options have their address and token, and `timeout` stands for theirs. NULL, with the error
 * set, on failure. Only the process that made it may use it. */
scast_sender *scast_sender_create(const scast_options *options, int64_t timeout,
                                  scast_events *events);
void scast_sender_destroy(scast_sender *sender);

/* The most bytes that a message may have. */
size_t scast_sender_limit(scast_sender *sender);
/* Whether a call changes nothing, and so is of no use without a server. */
bool scast_is_question(const char *method, bool has_args);
/* The message is a request. `answer`, if not NULL, gets its result where the call waits for one. */
scast_status scast_sender_send(scast_sender *sender, const scast_message *message, bool asks,
                               msgpack_unpacked *answer);
/* What went wrong, since the last report, with calls that did not wait. */
scast_status scast_sender_report(scast_sender *sender);
/* SCAST_SYSTEM while the server lacks changes that it has refused. */
scast_status scast_sender_report_stale(scast_sender *sender);
