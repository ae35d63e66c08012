// Admission control: makes connections of accepted sockets, within the limits on their number.
#pragma once

#include "server/net/acceptor.h"
#include "server/net/connection_state.h"

// How many more sockets the process can open.
size_t admission_free_sockets(void);
// Takes up a few of the sockets that have been accepted. True if more may wait.
bool admission_poll(ConnectionSet *set, Acceptor *acceptor);
