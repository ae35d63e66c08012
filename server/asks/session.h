// What is kept of a connection from one call to the next, and the calls that are about it.
#pragma once

#include "server/asks/ask.h"
#include "server/seats/seat.h"

typedef struct Failure {
    Error error;
    Shown method;
} Failure;

typedef struct Session {
    Ask ask;
    World *world;
    Link *waiters; // for ask_wait_until()
    Subscriber subscriber;
    Seat *seat;
    bool admitted;
    Shown name;               // from `hello`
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

void ask_hello(Session *session, const Greeting *greeting);
void ask_sync(Session *session);
void ask_subscribe(Session *session);
void session_subscribe(Session *session, unsigned events);
// Holds the call until no more than `backlog` bytes of the recording so far wait for the disk.
void session_await_disk(Session *session, uint64_t backlog, AskStep next);
