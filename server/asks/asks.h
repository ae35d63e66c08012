// The methods that change no scene. Each is the first step of its call; see client.h.
#pragma once

#include "server/client.h"

// More rows than this are worked through off the network thread.
enum { MANY_ROWS = 1 << 14 };

void ask_hello(Client *client);
void ask_sync(Client *client);
void ask_subscribe(Client *client);
void ask_input(Client *client);
void ask_playback(Client *client);
void ask_screenshot(Client *client);
void ask_pick(Client *client);
void ask_query(Client *client);
void ask_collide(Client *client);
void ask_get(Client *client);
void ask_list(Client *client);
void ask_stats(Client *client);

// A `size` key's value, or else the frame's size. False, with the error set, past the limit.
bool picture_size(Client *client, const Arg *size, int *width, int *height);
