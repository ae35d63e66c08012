// Takes a connection's call from a whole message to its reply. These are ConnectionHandlers.
#pragma once

#include "server/requests/session.h"

// `context` is a ServerContext. Returns a Session.
void *dispatch_open(void *context, Connection *connection);
void dispatch_message(void *session, const Incoming *incoming);
