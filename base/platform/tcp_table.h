// The system's table of TCP sockets. Each system's folder implements it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum PeerUser {
    PEER_SAME_USER,
    PEER_OTHER_USER,
    // With the rest, the user is unknown.
    PEER_CLOSED,
    PEER_NOT_LISTED, // it has no socket on this system, or in this network namespace
    PEER_UNMAPPED,   // this user namespace has no id for its user
    PEER_NO_TABLE,   // the system does not answer
} PeerUser;

// In network byte order. An IPv4 address, mapped to IPv6 or not, takes the first 4 bytes.
typedef struct TcpEnd {
    uint8_t address[16];
    uint16_t port;
    bool six;
} TcpEnd;

// For one thread at a time.
typedef struct TcpTable TcpTable;

// For the clients of `listener`, which listens on `end`. Where that keeps them in the table for
// longer, it slows them until tcp_table_release(). NULL if memory has run out.
TcpTable *tcp_table_create(intptr_t listener, const TcpEnd *end);
void tcp_table_destroy(TcpTable *table);
// Whose is the socket that has connected from `client` to `server`?
PeerUser tcp_table_user(TcpTable *table, const TcpEnd *client, const TcpEnd *server);
// The client of this accepted socket need not be found again.
void tcp_table_release(const TcpTable *table, intptr_t socket);
