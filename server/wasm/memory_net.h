// net/net.h for the server in a web page, which has one connection, in memory, and no workers.
#pragma once

#include "server/net/net.h"

// Hands over one whole message. The last must have been answered.
bool memory_net_send(Net *net, const uint8_t *message, size_t size);
// Runs the loop once, and gives `receive` what it wrote. Returns the seconds until it is due again.
double memory_net_poll(Net *net, void (*receive)(const void *bytes, size_t size));
