/* Events that the program has not yet taken. Any thread may use it. */
#ifndef SCAST_EVENTS_H
#define SCAST_EVENTS_H

#include <msgpack.h>
#include <pthread.h>

enum { SCAST_MOST_EVENTS = 256 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t more;
    msgpack_unpacked items[SCAST_MOST_EVENTS]; /* oldest first */
    size_t count;
    /* If set, it sees each event as it is added. */
    void (*observe)(void *context, msgpack_object event);
    void *context;
} scast_events;

void scast_events_init(scast_events *events);
void scast_events_finish(scast_events *events);
/* Takes the event over. When it is full, one goes that a later one outdates, or else the oldest. */
void scast_events_add(scast_events *events, msgpack_unpacked *event);
bool scast_events_waiting(scast_events *events);
/* False if there is none by the deadline. */
bool scast_events_take(scast_events *events, double deadline, msgpack_unpacked *event);

/* A condition on the clock of scast_now(). Waiting on it is false at the deadline. */
void scast_condition_init(pthread_cond_t *condition);
bool scast_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);

#endif
