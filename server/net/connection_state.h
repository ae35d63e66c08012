// A connection's state, and what the files of this folder do with it. A connection that has work is
// put in one of its set's queues, which the event loop serves.
#pragma once

#include "base/linked_list.h"
#include "server/net/acceptor.h"
#include "server/net/shm_transport.h"
#include "server/net/socket_handle.h"

// What all connections share.
typedef struct ConnectionSet {
    uv_async_t *wake; // makes the event loop take another turn
    ConnectionHandlers handlers;
    size_t max_message;
    ListNode all;
    ListNode ready;                   // connections with messages that have waited for their turn
    ListNode writing;                 // connections with output to start sending
    uv_timer_t held_timer, run_timer; // of watchdog.c and receive.c
    size_t sockets, max_sockets, sessions, held;
    double refuse_from; // while it is full: when newcomers stop waiting for a place; else 0
    uint64_t turn, received;
} ConnectionSet;

struct Connection {
    SocketHandle socket;
    uv_write_t write;
    uv_shutdown_t shutdown;
    ConnectionSet *set;
    void *session;
    ListNode link, ready, writing;
    uint64_t id;
    char name[ADDRESS_SIZE];
    ReceiveBuffer receive_buffer;
    ShmTransport *shm;   // if it has shared memory
    const void *kept[2]; // the block and the early_stats of the message that holds it
    MsgpackWriter output, sending;
    char probe_rest[2];
    uint64_t turn;
    double turn_start;
    double deadline; // for the token, or for the peer to close after we have
    double look_at;  // when its run must be read once more, or 0
    double progress; // when bytes last moved
    size_t unsent;   // as of the last housekeeping
    bool admitted, held, reading;
    bool spoken;    // a message has come
    bool asked;     // the last was a request
    bool may_ahead; // it is held by a small message, and may receive the next meanwhile
    bool probed;    // the next output's first byte has gone ahead
    bool ending;    // no more messages are taken
    bool peer_done; // nothing more will arrive
    bool broken;    // nothing more can be sent
    bool shut, removed;
};

// What may wait to be sent when memory is under pressure.
enum { SCARCE_BACKLOG = 4096 };

void connection_set_init(ConnectionSet *set, uv_async_t *wake, const ConnectionHandlers *handlers,
                         size_t max_message);

// Closes it now, or as soon as it is resumed.
void connection_drop(Connection *connection);
// Nobody is left to read its output.
void connection_break(Connection *connection);
// So much waits to be sent that it should take no more calls.
bool connection_backed_up(const Connection *connection);

// Hands over messages until there are none, or the connection has had its turn. Then it starts or
// stops reading the socket, as the connection's state requires.
void connection_receive(Connection *connection);
void connection_flush(Connection *connection);
// Makes a TCP peer that has closed, and not just its sending side, say so.
void connection_probe(Connection *connection);

// How many more sockets the process can open.
size_t admission_free_sockets(void);
// Takes up a few of the sockets that have been accepted. True if more may wait.
bool admission_poll(ConnectionSet *set, Acceptor *acceptor);

// Before each wait. A held connection is not always read, so the end of its stream would go unseen.
void watchdog_watch_held(ConnectionSet *set);
// Once a second.
void watchdog_check_all(ConnectionSet *set);

static inline void connection_schedule_receive(Connection *connection) {
    list_append(&connection->set->ready, &connection->ready);
}

static inline void connection_schedule_send(Connection *connection) {
    list_append(&connection->set->writing, &connection->writing);
}

static inline bool connection_closing(const Connection *connection) {
    return uv_is_closing(&connection->socket.handle);
}

static inline size_t connection_backlog(const Connection *connection) {
    return connection->output.size + connection->sending.size;
}
