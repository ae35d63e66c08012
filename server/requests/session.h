// What is kept of a connection from one call to the next.
#pragma once

#include "server/methods/batch.h"
#include "server/record/exporter.h"
#include "server/requests/mirrored_client.h"
#include "server/requests/request.h"

typedef struct NotificationError {
    Error error;
    SafeText method;
} NotificationError;

// What all sessions are served from.
typedef struct ServerContext {
    SeatRegistry *registry;
    const char *token; // empty for none
    size_t token_room; // the bytes there, which are 0 after its end
    size_t max_message;
    ListNode waiters; // for request_wait_until()
    MirroredClients mirrored;
} ServerContext;

typedef struct Session {
    Request request; // the call in progress
    ServerContext *context;
    Subscriber subscriber;
    ClientTimeline timeline;
    MirroredClient mirrored;
    Multipart multipart;
    Batch batch;
    Exporter *exporter;                    // between the pieces of an `export`
    SafeText name;                         // from `hello`
    DYN_ARRAY(NotificationError) failures; // of notifications, for the next `sync`
    size_t dropped_failures;
    bool recorder_error_reported, has_controls;
    uint64_t disk_position; // that it waits for
} Session;

static inline Session *session_of(Request *request) {
    return CONTAINER(request, Session, request);
}

// NULL when memory runs out. `reply` is the last step of each of its calls.
Session *session_create(ServerContext *context, Connection *connection, RequestStep reply);
// These two are ConnectionHandlers, and take a Session.
void session_abandon(void *context);
void session_destroy(void *context);

// Holds the call until no more than `backlog` bytes of the recording so far wait for the disk.
void session_await_disk(Session *session, uint64_t backlog, RequestStep next);
