// What the loop and its connections share.
#pragma once

#include "base/list.h"
#include "server/net/inbox.h"

#include <uv.h>

struct Net {
    uv_loop_t loop;
    uv_tcp_t listener;
    uv_prepare_t before_wait;
    uv_idle_t no_wait;
    uv_timer_t alarm, housekeeping;
    uv_async_t wake;
    uv_signal_t signals[3];
    uv_poll_t input;
    NetHandlers handlers;
    NetOptions options;
    char address[80];
    Link connections;
    Link ready;   // connections with messages that have waited for their turn
    Link writing; // connections with output to start sending
    size_t sockets, clients, max_sockets, jobs;
    uint64_t turn, received, received_at_trim, seconds_kept;
    bool stopping, trimmed;
    bool accept_waiting; // libuv listens no further until that connection is accepted
};

struct Connection {
    uv_tcp_t tcp;
    uv_write_t write;
    uv_shutdown_t shutdown;
    Net *net;
    void *client;
    Link link, ready, writing;
    char name[80];
    Inbox inbox;
    Writer output, sending;
    uint64_t turn;
    double turn_start;
    double deadline; // for the token, or for the peer to close after we have
    double progress; // when bytes last moved
    size_t unsent;   // as of the last housekeeping
    bool admitted, held, reading;
    bool ending;    // no more messages are taken
    bool peer_done; // nothing more will arrive
    bool broken;    // nothing more can be sent
    bool shut, doomed;
};

void connection_accept(Net *net);
// Hands over messages until there are none, or the connection has had its turn.
void connection_pump(Connection *connection);
void connection_flush(Connection *connection);
// Once a second.
void connection_check(Connection *connection, double now);
// Closes it now, or as soon as it is resumed.
void connection_drop(Connection *connection);

void format_address(const struct sockaddr_storage *address, char text[80]);
