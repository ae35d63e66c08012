// From a connection's bytes to its messages, with fair turns and back-pressure.
#pragma once

#include "server/net/connection_state.h"

// Hands over messages until there are none, or the connection has had its turn. Then it starts or
// stops reading the socket, as the connection's state requires.
void connection_receive(Connection *connection);
