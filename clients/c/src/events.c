#include "events.h"

#include "link.h"
#include "values.h"

#include <string.h>

void scast_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool scast_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline) {
    double now = scast_now();
    if (now >= deadline)
        return false;
    double end = deadline < now + 60 ? deadline : now + 60;
    time_t seconds = (time_t)end;
    struct timespec time = {seconds, (long)((end - (double)seconds) * 1e9)};
    pthread_cond_timedwait(condition, lock, &time);
    return true;
}

void scast_events_init(scast_events *events) {
    pthread_mutex_init(&events->lock, NULL);
    scast_condition_init(&events->more);
}

void scast_events_finish(scast_events *events) {
    for (size_t i = 0; i < events->count; i++)
        msgpack_unpacked_destroy(&events->items[i]);
    pthread_cond_destroy(&events->more);
    pthread_mutex_destroy(&events->lock);
}

static msgpack_unpacked take_at(scast_events *events, size_t index) {
    msgpack_unpacked *place = &events->items[index], event = *place;
    memmove(place, place + 1, (--events->count - index) * sizeof *place);
    return event;
}

static bool same_source(msgpack_object a, msgpack_object b) {
    return msgpack_object_equal(scast_item(a, 1), scast_item(b, 1)) &&
           msgpack_object_equal(scast_field(scast_event_body(a), "id"),
                                scast_field(scast_event_body(b), "id"));
}

/* So a flood of one kind, or from one slider, does not push out the only word of another. */
static size_t least_needed(const scast_events *events) {
    for (size_t old = 0; old < events->count; old++)
        for (size_t later = old + 1; later < events->count; later++)
            if (same_source(events->items[old].data, events->items[later].data))
                return old;
    return 0;
}

void scast_events_add(scast_events *events, msgpack_unpacked *event) {
    if (events->observe)
        events->observe(events->context, event->data);
    pthread_mutex_lock(&events->lock);
    if (events->count == SCAST_MOST_EVENTS)
        msgpack_zone_free(take_at(events, least_needed(events)).zone);
    events->items[events->count++] = *event;
    msgpack_unpacked_init(event);
    pthread_cond_signal(&events->more);
    pthread_mutex_unlock(&events->lock);
}

bool scast_events_waiting(scast_events *events) {
    pthread_mutex_lock(&events->lock);
    bool any = events->count;
    pthread_mutex_unlock(&events->lock);
    return any;
}

bool scast_events_take(scast_events *events, double deadline, msgpack_unpacked *event) {
    pthread_mutex_lock(&events->lock);
    while (!events->count && scast_condition_wait(&events->more, &events->lock, deadline))
        continue;
    bool any = events->count;
    if (any) {
        msgpack_unpacked_destroy(event);
        *event = take_at(events, 0);
    }
    pthread_mutex_unlock(&events->lock);
    return any;
}
