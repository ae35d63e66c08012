/* Events that the program has not yet taken. Any thread may use it. */
#pragma once

#include "spritecast.h"

#include <msgpack.h>
#include <pthread.h>

typedef struct {
    struct scast_packed_event *first, *last;
    size_t size; /* the memory that they take */
} scast_event_queue;

/* Zeroed, it is ready for scast_events_init(). */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t more;
    /* Apart, so that a flood of one kind cannot push out the other. */
    scast_event_queue steering, others;
    uint64_t added;
    size_t count, lost;
    /* If set, it sees each event first, and says whether to add it. */
    bool (*observe)(void *context, const msgpack_object *event);
    void *context;
} scast_events;

void scast_events_init(scast_events *events);
void scast_events_finish(scast_events *events);
/* Keeps a copy. Past a limit on memory the oldest are lost, and counted. */
void scast_events_add(scast_events *events, const msgpack_object *event);
bool scast_events_waiting(scast_events *events);
/* False if there is none by the deadline. */
bool scast_events_take(scast_events *events, int64_t deadline, msgpack_unpacked *event);
/* SCAST_SYSTEM if any were lost since the last report. */
scast_status scast_events_report(scast_events *events);
/* Adds those that the server has dropped to the next report. */
void scast_events_lose(scast_events *events, size_t count);

/* A condition on the clock of scast_now(). Waiting on it is false at the deadline. */
void scast_condition_init(pthread_cond_t *condition);
bool scast_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);
