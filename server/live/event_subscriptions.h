// Events to the clients that subscribe to them. Sending one never waits.
#pragma once

#include "base/linked_list.h"
#include "server/net/net.h"

// An event that a subscriber was too far behind to be sent. Both texts are reference-counted.
typedef struct DeferredEvent {
    Event event;
    const Text *subject, *payload;
} DeferredEvent;

typedef struct Subscriber {
    ListNode link;
    Connection *connection;
    unsigned events, due; // a bit for each Event: subscribed to, and posted but not yet sent
    DYN_ARRAY(DeferredEvent) deferred;
    size_t lost; // since it was last told
} Subscriber;

typedef struct Events {
    ListNode subscribers;
    unsigned subscribed; // what any subscribes to
    MsgpackWriter posted[EVENT_COUNT];
    double coalesce_until;
} Events;

void events_init(Events *events);
void events_finish(Events *events);
// 0 for none, which a subscriber needs before it goes.
void events_subscribe(Events *events, Subscriber *subscriber, unsigned wanted);

static inline bool events_have_subscriber(const Events *events, Event event) {
    return events->subscribed >> event & 1;
}

static inline bool subscribes(const Subscriber *subscriber, Event event) {
    return subscriber->events >> event & 1;
}

// Starts an event and returns where its map goes. NULL if the client does not subscribe to it, or
// has stopped reading.
MsgpackWriter *event_begin(Subscriber *subscriber, Event event);
// Counts one that it will never get, if it subscribes to it.
void event_lose(Subscriber *subscriber, Event event);

// Each of these takes over `payload`, one encoded map, for all subscribers.

// One that has stopped reading loses it.
void events_send(Events *events, Event event, MsgpackWriter *payload);
// One that has stopped reading gets the last about this subject when it reads again.
void events_send_reliably(Events *events, Event event, Text subject, MsgpackWriter *payload);
// Only the newest is sent, at a display's pace.
void events_post(Events *events, Event event, MsgpackWriter *payload);

// Sends what is posted at once.
void events_flush(const Events *events, Subscriber *subscriber);
// Sends what is due, and returns the seconds until more may be.
double events_poll(Events *events);
