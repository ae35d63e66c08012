// Events to the clients that subscribe to them.
#pragma once

#include "server/client.h"

void events_subscribe(Client *client, unsigned events);
// Starts an event and returns where its map goes. NULL if the client does not subscribe to it, or
// has stopped reading.
Writer *event_begin(Client *client, Event event);
// Sends `payload`, one encoded map, to every subscriber, and finishes it.
void events_broadcast(Server *server, Event event, Writer *payload);
// For `hover` and `camera`, of which only the newest is sent.
void events_note(Server *server, Event event);
void events_flush(Client *client);
void events_report_endings(Server *server);
// Sends what is due, and returns the seconds until more may be.
double events_poll(Server *server);
