/* For `drop` and `reconnect`: a thread that owns the connection, and sends copies of the calls. */
#ifndef SCAST_COURIER_H
#define SCAST_COURIER_H

#include "message.h"
#include "rpc.h"

typedef struct scast_courier scast_courier;

/* The options have their address and token, and `timeout` stands for theirs. NULL, with the error
 * set, on failure. Only the process that made it may use it. */
scast_courier *scast_courier_create(const scast_options *options, int64_t timeout,
                                    scast_events *events);
void scast_courier_destroy(scast_courier *courier);

/* The most bytes that a message may have. */
size_t scast_courier_limit(scast_courier *courier);
/* The message is a request. `answer`, if not NULL, gets its result where the call waits for one. */
scast_status scast_courier_send(scast_courier *courier, const scast_message *message,
                                msgpack_unpacked *answer);
/* What went wrong, since the last report, with calls that did not wait. */
scast_status scast_courier_report(scast_courier *courier);

#endif
