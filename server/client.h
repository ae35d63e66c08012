// One connection's calls, from a whole message to its reply. A call that takes time holds its own
// connection and no other.
#pragma once

#include "server/server.h"

typedef struct Client Client;
typedef void (*ClientStep)(Client *client);

typedef struct Failure {
    Error error;
    Shown method;
} Failure;

struct Client {
    Server *server;
    Connection *connection;
    Link link, subscription, disk_wait;
    bool admitted;
    Shown name;               // from `hello`
    VECTOR(Failure) failures; // of notifications, for the next `sync`
    size_t dropped_failures;
    bool told_of_recorder;

    unsigned events, due;  // what it subscribes to, and the coalesced events still to send
    uint64_t seen_version; // of its last screenshot
    bool seen_animated, told_of_change, sent_input;
    Showing showing; // its last screenshot with the overlay, if it follows changes

    // The present call. A step writes `result`, or sets the call's error.
    Incoming incoming;
    Message message;
    Writer result;
    void *task; // a method's own state, in the message's arena
    bool waiting, held;
    ClientStep work, next;
    Job job;
    Shot shot;
    uint64_t disk_position;
};

// For NetHandlers.
void *client_open(void *server, Connection *connection);
void client_receive(void *client, const Incoming *incoming);
void client_close(void *client);
// Lets the clients go on whose bytes have reached the disk.
void clients_poll(Server *server);

static inline const Arg *client_args(const Client *client) {
    return client->message.call.args;
}

static inline Error *client_error(Client *client) {
    return &client->message.call.error;
}

// The call is answered when a step returns without having called one of these three. `next` runs
// on the network thread, and may be NULL.

// `work` runs on a worker if it is `slow`. It may touch only the present call and what that
// retains.
void client_work(Client *client, bool slow, ClientStep work, ClientStep next);
// `shot` holds the request, and then the picture.
void client_draw(Client *client, ClientStep next);
void client_await_disk(Client *client, ClientStep next);

// Zeroed, and released with the call. NULL, with the error set, when memory runs out.
void *client_task(Client *client, size_t size);
// Takes over a counted block for the rest of the call. As above for NULL.
void *client_keep(Client *client, const void *block);
