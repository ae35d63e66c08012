/* Whose server a socket has reached. Any user can listen on a free port, and wait for our data. */
#ifndef SCAST_PEER_USER_CHECK_H
#define SCAST_PEER_USER_CHECK_H

#include "spritecast.h"

/* Fails if the server is known to be another user's. Root runs forwarders, and is trusted. Only
   Linux is asked. */
scast_status scast_check_owner(int fd);

#endif
