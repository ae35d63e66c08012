// The event loop and its connections. It hands over whole messages, one at a time, however they
// travelled. Unless a function says otherwise, it is for the loop's thread.
#pragma once

#include "protocol/msgpack_writer.h"

typedef struct Net Net;
typedef struct Connection Connection;

// It stays valid until the handler returns or, if the connection is held, until it is resumed.
typedef struct Incoming {
    const uint8_t *data;
    size_t size, values;
    size_t following;    // bytes that have come after it, valid only until the handler returns
    const void *block;   // the counted block of a large message, which may be retained; else NULL
    bool cut;            // there was no memory to keep it, and `data` is only its start
    const void *preview; // what the handler of that name has made of it, or NULL
} Incoming;

typedef struct NetHandlers {
    void *context;
    // Returns what the next two get as `client`, or NULL to refuse.
    void *(*open)(void *context, Connection *connection);
    void (*message)(void *client, const Incoming *incoming);
    // Never while the connection is held.
    void (*close)(void *client);
    // Runs before each wait, and returns the most seconds that the wait may take.
    double (*poll)(void *context);
    // A signal came, or standard input ended.
    void (*stop)(void *context, const char *why);
    // While the connection is held, its peer has gone or the loop is stopping. Work on an answer
    // should be given up, and the connection resumed as usual.
    void (*abandon)(void *client);
    // Sees the start of a large message again and again as it grows, and at last the whole. It may
    // keep a counted block in `preview`.
    void (*preview)(void **preview, const uint8_t *message, size_t size);
} NetHandlers;

typedef struct NetOptions {
    const char *host, *port; // an empty host for no TCP
    size_t max_message;
    bool beyond_loopback; // clients give a token, so any host and any user may connect
    const char *path;     // of the Unix socket, or NULL
} NetOptions;

// `run` is called on a worker, and then `done` on the loop.
typedef struct Job {
    void (*run)(struct Job *job), (*done)(struct Job *job);
} Job;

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
// False, with nothing done, if the system is out of memory.
bool net_work(Net *net, Job *job);
uint64_t net_bytes_received(const Net *net);

// The connection hands over nothing more until it is resumed, which slows the sender.
void connection_hold(Connection *connection);
void connection_resume(Connection *connection);
// While it is held: some of a later message has arrived.
bool connection_has_more(const Connection *connection);
// Nobody will read its output. Messages that had arrived in full are still handed over.
bool connection_abandoned(const Connection *connection);
// Until it is admitted, a connection has a few bytes and seconds to present a token in.
void connection_set_admitted(Connection *connection, bool admitted);
// What is written here is sent. It may pass the memory budget: a connection with a backlog takes no
// more calls.
MsgpackWriter *connection_output(Connection *connection);
// The bytes written that wait behind those being sent. Large blocks, which only replies have, do
// not count.
size_t connection_queued(const Connection *connection);
// So much waits that what is optional should be left out.
bool connection_congested(Connection *connection);
// Takes no more messages, and closes once the output has arrived.
void connection_end(Connection *connection);
// The same, after an `error` event.
void connection_refuse(Connection *connection, const Error *error);
const char *connection_name(const Connection *connection);
