/* Where each call of a sender is, from the program to the server's answer. It does no input or
 * output, and takes no locks. */
#ifndef SCAST_SEND_QUEUE_H
#define SCAST_SEND_QUEUE_H

#include "error.h"
#include "journal.h"

enum { SCAST_USUAL_LIMIT = 256 << 20 };

typedef struct {
    bool reconnect;
    size_t limit;          /* the server's, on a message */
    scast_journal waiting; /* for the connection */
    scast_list flying;     /* taken for the connection, and not yet answered */
    scast_entry *unsent;   /* the first of those that is not wholly written */
    size_t written;        /* of that one */
    scast_journal journal; /* with `reconnect`: what the server has accepted */
    scast_entry *spares;
    const scast_entry *awaited; /* until its response is in `response`, or it is given up */
    msgpack_unpacked response;
    size_t refusals;
    char refusal[SCAST_ERROR_SIZE]; /* the first */
} scast_send_queue;

/* It must stay at its address. */
void scast_send_queue_init(scast_send_queue *queue, bool reconnect);
void scast_send_queue_finish(scast_send_queue *queue);

/* A connection is up. What waits and is over its limit is given up, as it would end that
 * connection. */
void scast_send_queue_connected(scast_send_queue *queue, size_t limit);
/* Takes the entry over. With `coalesce`, it replaces those that it outdates once the connection is
 * busy.
 */
void scast_send_queue_add(scast_send_queue *queue, scast_entry *entry, bool coalesce);
/* Fills at most `room` parts with what is to be written next, but for `written` bytes of the first.
 */
size_t scast_send_queue_next(scast_send_queue *queue, struct iovec *parts, size_t room);
void scast_send_queue_wrote(scast_send_queue *queue, size_t size);
/* The response to the oldest call that has none. False if no call has been written for it. */
bool scast_send_queue_answered(scast_send_queue *queue, msgpack_unpacked *response);
/* Notes what a person has changed. */
void scast_send_queue_observe(scast_send_queue *queue, msgpack_object event);
/* The connection is lost. With `reconnect`, all that the scene needs then waits for the next. */
void scast_send_queue_restart(scast_send_queue *queue);
scast_status scast_send_queue_report(scast_send_queue *queue);

#endif
