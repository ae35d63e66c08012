#include "events.h"

#include "clients/c/journal/msgpack_fields.h"
#include "connection.h"
#include "error.h"

#include <string.h>

/* Once FAR_BEHIND events wait, successive moves of the pointer or the camera merge. */
enum { FAR_BEHIND = 256, MOST_SIZE = 256 << 20 };

typedef enum { NO_MOTION, HOVER, CAMERA, DRAG } motion;

/* A decoded event would take 8 KiB, however little it says. */
typedef struct scast_packed_event {
    struct scast_packed_event *previous, *next;
    uint64_t serial;
    motion motion;
    size_t size;
    char bytes[];
} packed_event;

void scast_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool scast_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline) {
    int64_t now = scast_now();
    if (now >= deadline)
        return false;
    int64_t end = deadline < now + SCAST_LONGEST_WAIT ? deadline : now + SCAST_LONGEST_WAIT;
    struct timespec time = {(time_t)(end / SCAST_SECOND), (long)(end % SCAST_SECOND)};
    pthread_cond_timedwait(condition, lock, &time);
    return true;
}

void scast_events_init(scast_events *events) {
    pthread_mutex_init(&events->lock, NULL);
    scast_condition_init(&events->more);
}

static void append(scast_events *events, scast_event_queue *queue, packed_event *event) {
    event->serial = events->added++;
    event->previous = queue->last;
    *(queue->last ? &queue->last->next : &queue->first) = event;
    queue->last = event;
    queue->size += sizeof *event + event->size;
    events->count++;
}

static packed_event *detach(scast_events *events, scast_event_queue *queue, packed_event *event) {
    *(event == queue->first ? &queue->first : &event->previous->next) = event->next;
    *(event == queue->last ? &queue->last : &event->next->previous) = event->previous;
    queue->size -= sizeof *event + event->size;
    events->count--;
    return event;
}

/* NULL if there is none. */
static packed_event *take_oldest(scast_events *events) {
    const packed_event *steering = events->steering.first, *other = events->others.first;
    bool steers = steering && (!other || steering->serial < other->serial);
    scast_event_queue *queue = steers ? &events->steering : &events->others;
    return queue->first ? detach(events, queue, queue->first) : NULL;
}

void scast_events_finish(scast_events *events) {
    while (events->count)
        free(take_oldest(events));
    pthread_cond_destroy(&events->more);
    pthread_mutex_destroy(&events->lock);
}

static motion motion_of(const msgpack_object *event) {
    if (text_is(as_text(item_at(event, 1)), "hover"))
        return HOVER;
    if (text_is(as_text(item_at(event, 1)), "camera"))
        return CAMERA;
    return text_is(as_text(map_field(event_fields(event), "phase")), "move") ? DRAG : NO_MOTION;
}

static int measure(void *size, const char *bytes, size_t count) {
    (void)bytes;
    *(size_t *)size += count;
    return 0;
}

static int copy(void *context, const char *bytes, size_t count) {
    packed_event *event = context;
    if (count)
        memcpy(event->bytes + event->size, bytes, count);
    event->size += count;
    return 0;
}

static packed_event *pack(const msgpack_object *event) {
    size_t size = 0;
    msgpack_pack_object(&(msgpack_packer){&size, measure}, *event);
    packed_event *packed = malloc(sizeof *packed + size);
    if (!packed)
        return NULL;
    *packed = (packed_event){.motion = motion_of(event)};
    msgpack_pack_object(&(msgpack_packer){packed, copy}, *event);
    return packed;
}

static void make_room(scast_events *events, const packed_event *event) {
    scast_event_queue *steering = &events->steering, *others = &events->others;
    packed_event *last = others->last;
    if (events->count >= FAR_BEHIND && event->motion && last && last->motion == event->motion &&
        last->serial + 1 == events->added)
        free(detach(events, others, last));
    for (; events->count && steering->size + others->size + event->size > MOST_SIZE;
         events->lost++) {
        scast_event_queue *larger = steering->size > others->size ? steering : others;
        free(detach(events, larger, larger->first));
    }
}

void scast_events_add(scast_events *events, const msgpack_object *event) {
    if (events->observe && !events->observe(events->context, event))
        return;
    Text name = as_text(item_at(event, 1));
    bool steers = text_is(name, "control") || text_is(name, "seek");
    packed_event *packed = pack(event);
    pthread_mutex_lock(&events->lock);
    events->lost += !packed;
    if (packed) {
        make_room(events, packed);
        append(events, steers ? &events->steering : &events->others, packed);
    }
    pthread_cond_signal(&events->more);
    pthread_mutex_unlock(&events->lock);
}

bool scast_events_waiting(scast_events *events) {
    pthread_mutex_lock(&events->lock);
    bool any = events->count;
    pthread_mutex_unlock(&events->lock);
    return any;
}

/* The event points into `packed`, which goes with it. */
static bool unpack(packed_event *packed, msgpack_unpacked *event) {
    if (msgpack_unpack_next(event, packed->bytes, packed->size, NULL) == MSGPACK_UNPACK_SUCCESS &&
        msgpack_zone_push_finalizer(event->zone, free, packed))
        return true;
    msgpack_unpacked_destroy(event);
    free(packed);
    return false;
}

bool scast_events_take(scast_events *events, int64_t deadline, msgpack_unpacked *event) {
    pthread_mutex_lock(&events->lock);
    while (!events->count && scast_condition_wait(&events->more, &events->lock, deadline))
        continue;
    packed_event *packed = take_oldest(events);
    bool taken = packed && unpack(packed, event);
    events->lost += packed && !taken;
    pthread_mutex_unlock(&events->lock);
    return taken;
}

void scast_events_lose(scast_events *events, size_t count) {
    pthread_mutex_lock(&events->lock);
    events->lost += count;
    pthread_mutex_unlock(&events->lock);
}

scast_status scast_events_report(scast_events *events) {
    pthread_mutex_lock(&events->lock);
    size_t lost = events->lost;
    events->lost = 0;
    pthread_mutex_unlock(&events->lock);
    return lost ? scast_fail(SCAST_SYSTEM,
                             "%zu events were lost, as too many waited: take them with "
                             "scast_event, or subscribe to fewer",
                             lost)
                : SCAST_OK;
}
