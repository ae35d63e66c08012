// Finds connections whose peer has gone, has stalled or has missed a deadline.
#pragma once

#include "server/net/connection_state.h"

// Before each wait. A held connection is not always read, so the end of its stream would go unseen.
void watchdog_watch_held(ConnectionSet *set);
// Once a second.
void watchdog_check_all(ConnectionSet *set);
