// Writes a connection's output to its socket, and shuts it down after the last.
#pragma once

#include "server/net/connection_state.h"

void connection_flush(Connection *connection);
// Makes a TCP peer that has closed, and not just its sending side, say so.
void connection_probe(Connection *connection);
