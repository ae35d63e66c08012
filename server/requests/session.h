// What is kept of a connection from one call to the next, and the calls that are about it.
#pragma once

#include "server/requests/request.h"
#include "server/ui/seat/seat.h"

typedef struct Failure {
    Error error;
    SafeText method;
} Failure;

typedef struct Session {
    Request request;
    LiveScene *live;
    ListNode *waiters; // for request_wait_until()
    Subscriber subscriber;
    Seat *seat;
    bool admitted;
    SafeText name;            // from `hello`
    VECTOR(Failure) failures; // of notifications, for the next `sync`
    size_t dropped_failures;
    bool told_of_recorder;
    uint64_t disk_position; // that it waits for
} Session;

// What `hello` checks and tells.
typedef struct Greeting {
    const char *token; // empty for none
    size_t token_room; // the bytes there, which are 0 after its end
    const char *backend;
    size_t max_message;
} Greeting;

void request_hello(Session *session, const Greeting *greeting);
void request_sync(Session *session);
void request_subscribe(Session *session);
void session_subscribe(Session *session, unsigned events);
// Holds the call until no more than `backlog` bytes of the recording so far wait for the disk.
void session_await_disk(Session *session, uint64_t backlog, RequestStep next);
