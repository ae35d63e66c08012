// One connection's calls, from a whole message to its reply. These are its NetHandlers.
#pragma once

#include "server/options.h"
#include "server/seats/hall.h"

// What all clients are served from.
typedef struct Desk {
    const Options *options;
    Hall *hall;
    Link waiters; // calls that wait for the disk or a seek
} Desk;

void *client_open(Desk *desk, Connection *connection);
void client_receive(void *client, const Incoming *incoming);
void client_abandon(void *client);
void client_close(void *client);
