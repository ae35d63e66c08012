#include "server/live/event_subscriptions.h"

#include "base/log.h"
#include "base/platform/clock.h"
#include "server/render_queue/frame_pacing.h"

#include <math.h>

void events_init(Events *events) {
    *events = (Events){0};
    list_init(&events->subscribers);
}

void events_finish(Events *events) {
    for (int event = 0; event < EVENT_COUNT; event++)
        writer_finish(&events->posted[event]);
}

static void deferred_finish(const DeferredEvent *deferred) {
    mem_release(deferred->subject);
    mem_release(deferred->payload);
}

// Sends those that it still subscribes to.
static void flush_deferred(Subscriber *subscriber) {
    for (size_t i = 0; i < subscriber->deferred.count; i++) {
        const DeferredEvent *deferred = &subscriber->deferred.items[i];
        if (subscribes(subscriber, deferred->event)) {
            MsgpackWriter *output = connection_output(subscriber->connection);
            write_notification_head(output, EVENT_NAMES[deferred->event]);
            write_raw(output, deferred->payload->data, deferred->payload->size);
        }
        deferred_finish(deferred);
    }
    DYN_ARRAY_FINISH(&subscriber->deferred);
}

void events_subscribe(Events *events, Subscriber *subscriber, unsigned wanted) {
    if (!wanted && !subscriber->events)
        return;
    subscriber->events = wanted;
    subscriber->due &= wanted;
    flush_deferred(subscriber);
    list_remove(&subscriber->link);
    if (wanted)
        list_append(&events->subscribers, &subscriber->link);
    events->subscribed = 0;
    LIST_EACH(link, &events->subscribers)
        events->subscribed |= CONTAINER(link, Subscriber, link)->events;
}

MsgpackWriter *event_begin(Subscriber *subscriber, Event event) {
    if (!subscribes(subscriber, event) || connection_congested(subscriber->connection))
        return NULL;
    flush_deferred(subscriber);
    MsgpackWriter *output = connection_output(subscriber->connection);
    write_notification_head(output, EVENT_NAMES[event]);
    return output;
}

void event_lose(Subscriber *subscriber, Event event) {
    if (subscribes(subscriber, event) && !subscriber->lost++)
        log_limited("%s: events are being lost, as it leaves too many unread",
                    connection_name(subscriber->connection));
}

static bool send_to(Subscriber *subscriber, Event event, const MsgpackWriter *payload) {
    MsgpackWriter *output = payload->failed ? NULL : event_begin(subscriber, event);
    if (output)
        write_writer(output, payload);
    return output;
}

static void send_or_lose(Subscriber *subscriber, Event event, const MsgpackWriter *payload) {
    if (!send_to(subscriber, event, payload))
        event_lose(subscriber, event);
}

void events_send(Events *events, Event event, MsgpackWriter *payload) {
    LIST_EACH(link, &events->subscribers)
        send_or_lose(CONTAINER(link, Subscriber, link), event, payload);
    writer_finish(payload);
}

static void defer(Subscriber *subscriber, Event event, Text subject, Text payload) {
    size_t kept = 0;
    for (size_t i = 0; i < subscriber->deferred.count; i++) {
        DeferredEvent old = subscriber->deferred.items[i];
        if (old.event == event && text_equal(*old.subject, subject)) {
            deferred_finish(&old);
            event_lose(subscriber, event);
        } else {
            subscriber->deferred.items[kept++] = old;
        }
    }
    subscriber->deferred.count = kept;
    DeferredEvent deferred = {event, text_copy(subject), text_copy(payload)};
    if (!deferred.subject || !deferred.payload ||
        !DYN_ARRAY_PUSH(&subscriber->deferred, deferred)) {
        deferred_finish(&deferred);
        event_lose(subscriber, event);
    }
}

void events_send_reliably(Events *events, Event event, Text subject, MsgpackWriter *payload) {
    LIST_EACH(link, &events->subscribers) {
        Subscriber *subscriber = CONTAINER(link, Subscriber, link);
        if (payload->failed)
            event_lose(subscriber, event);
        else if (!send_to(subscriber, event, payload) && subscribes(subscriber, event))
            defer(subscriber, event, subject, writer_piece(payload, 0));
    }
    writer_finish(payload);
}

void events_post(Events *events, Event event, MsgpackWriter *payload) {
    writer_finish(&events->posted[event]);
    events->posted[event] = *payload;
    LIST_EACH(link, &events->subscribers) {
        Subscriber *subscriber = CONTAINER(link, Subscriber, link);
        subscriber->due |= subscriber->events & 1U << event;
    }
}

void events_flush(const Events *events, Subscriber *subscriber) {
    flush_deferred(subscriber);
    for (int event = 0; event < EVENT_COUNT; event++)
        if (subscriber->due >> event & 1)
            send_or_lose(subscriber, (Event)event, &events->posted[event]);
    subscriber->due = 0;
}

double events_poll(Events *events) {
    if (!events->subscribed)
        return INFINITY;
    double now = seconds_now(), wait = INFINITY;
    bool open = now >= events->coalesce_until;
    LIST_EACH(link, &events->subscribers) {
        Subscriber *subscriber = CONTAINER(link, Subscriber, link);
        if ((subscriber->due || subscriber->deferred.count) && open &&
            !connection_queued(subscriber->connection)) {
            events_flush(events, subscriber);
            events->coalesce_until = now + FRAME_SECONDS;
        }
        wait = subscriber->due || subscriber->deferred.count ? FRAME_SECONDS : wait;
    }
    return wait;
}
