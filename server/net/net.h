// The event loop. Its connections hand over whole messages, one at a time, however they travelled.
// Unless a function says otherwise, it is for the loop's thread.
#pragma once

#include "server/net/connection.h"
#include "server/net/job.h"

typedef struct Net Net;

typedef struct NetHandlers {
    ConnectionHandlers connection;
    void *context;
    // Runs before each wait, and returns the most seconds that the wait may take.
    double (*poll)(void *context);
    // A signal came, or standard input ended.
    void (*stop)(void *context, const char *why);
} NetHandlers;

typedef struct NetOptions {
    const char *host, *port; // an empty host for no TCP
    size_t max_message;
    bool beyond_loopback; // clients give a token, so any host and any user may connect
    const char *path;     // of the Unix socket, or NULL
} NetOptions;

// Listens, or returns NULL with the cause.
Net *net_create(const NetOptions *options, const NetHandlers *handlers, Error *error);
// HOST:PORT, with the real port, or unix:PATH if there is no TCP.
const char *net_address(const Net *net);
void net_watch_stdin(Net *net);
// Returns once it has been stopped, every connection has closed and every job is done.
void net_run(Net *net);
void net_stop(Net *net);
// No thread may wake it from here on.
void net_destroy(Net *net);
// From any thread: makes the loop poll. `net` is a Net.
void net_wake(void *net);
// False, with nothing done, if no thread can be started.
bool net_work(Net *net, Job *job);
// Closes the connection of that id, with any messages that it has yet to hand over. False once it
// is gone, which a held one is only after it has been resumed.
bool net_drop_connection(Net *net, uint64_t id);
uint64_t net_bytes_received(const Net *net);
