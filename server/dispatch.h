// One connection's calls, from a whole message to its reply. These are its NetHandlers.
#pragma once

#include "server/options.h"
#include "server/ui/seat/registry.h"

// What all clients are served from.
typedef struct ServerContext {
    const Options *options;
    ViewerRegistry *registry;
    ListNode waiters; // calls that wait for the disk or a seek
} ServerContext;

void *client_open(ServerContext *server_context, Connection *connection);
void client_receive(void *client, const Incoming *incoming);
void client_abandon(void *client);
void client_close(void *client);
