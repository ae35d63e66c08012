// A thread that only accepts connections, and turns away those of other users. The system soon
// forgets whose a closed socket was, so this must not wait for the event loop.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// The most descriptors that it holds for peers that it has refused.
enum { ACCEPTOR_MOST_REFUSED = 8 };

typedef struct Acceptor Acceptor;

typedef struct AcceptorOptions {
    intptr_t tcp, local;         // listening sockets, or -1; they stay the caller's
    bool owner_only;             // of TCP peers
    size_t room;                 // how many connections may wait to be taken
    void (*wake)(void *context); // from its thread: there is something to take or to log
    void *context;
} AcceptorOptions;

typedef struct Accepted {
    intptr_t socket;
    bool tcp;
} Accepted;

Acceptor *acceptor_create(const AcceptorOptions *options, Error *error);
// Closes the connections that have not been taken.
void acceptor_destroy(Acceptor *acceptor);
// The oldest connection, if any waits. It also logs the refusals since the last call.
bool acceptor_take(Acceptor *acceptor, size_t room, Accepted *accepted);
size_t acceptor_waiting(Acceptor *acceptor);
