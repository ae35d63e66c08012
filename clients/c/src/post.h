/* Where each call of a courier is, from the program to the server's answer. It does no input or
 * output, and takes no locks. */
#ifndef SCAST_POST_H
#define SCAST_POST_H

#include "error.h"
#include "log.h"

enum { SCAST_USUAL_LIMIT = 256 << 20 };

typedef struct {
    bool reconnect;
    size_t limit;        /* the server's, on a message */
    scast_log waiting;   /* for the link */
    scast_list flying;   /* taken for the link, and not yet answered */
    scast_entry *unsent; /* the first of those that is not wholly written */
    size_t written;      /* of that one */
    scast_log journal;   /* with `reconnect`: what the server has accepted */
    scast_entry *spares;
    const scast_entry *awaited; /* until its response is in `response`, or it is given up */
    msgpack_unpacked response;
    size_t refusals;
    char refusal[SCAST_ERROR_SIZE]; /* the first */
} scast_post;

/* It must stay at its address. */
void scast_post_init(scast_post *post, bool reconnect);
void scast_post_finish(scast_post *post);

/* A link is up. What waits and is over its limit is given up, as it would end that link. */
void scast_post_connected(scast_post *post, size_t limit);
/* Takes the entry over. With `thin`, it replaces those that it outdates once the link is busy. */
void scast_post_add(scast_post *post, scast_entry *entry, bool thin);
/* Fills at most `room` parts with what is to be written next, but for `written` bytes of the first.
 */
size_t scast_post_next(scast_post *post, struct iovec *parts, size_t room);
void scast_post_wrote(scast_post *post, size_t size);
/* The response to the oldest call that has none. False if no call has been written for it. */
bool scast_post_answered(scast_post *post, msgpack_unpacked *response);
/* Notes what a person has changed. */
void scast_post_observe(scast_post *post, msgpack_object event);
/* The link is lost. With `reconnect`, all that the scene needs then waits for the next. */
void scast_post_restart(scast_post *post);
scast_status scast_post_report(scast_post *post);

#endif
