// Which user is at the other end of a TCP connection on loopback: the owner of the socket whose
// addresses mirror ours.
#pragma once

#include "base/platform/tcp_table.h"

// For the peers of a socket that is listening. NULL if memory has run out.
TcpTable *peer_table_create(intptr_t listener);
// The system forgets a peer soon after it has closed, so ask at once.
PeerUser peer_user(TcpTable *table, intptr_t socket);
