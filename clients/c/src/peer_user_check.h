/* Whose server a socket has reached. Any user can listen on a free port, and wait for our data. */
#pragma once

#include "spritecast.h"

/* Fails if the server is known to be another user's. Root runs forwarders, and is trusted. Only
   Linux is asked. */
scast_status scast_check_owner(int fd);
