// What a client that shows the scene is told: the `changed` and `panel` events.
#pragma once

#include "server/ui/seat/seat.h"

// After the client's subscriptions have changed from `before`.
void notify_subscribed(Seat *seat, unsigned before);
// Sends what is due, or with `at_once` all there is. Returns the seconds until more may be.
double notify_poll(Seat *seat, bool at_once);
