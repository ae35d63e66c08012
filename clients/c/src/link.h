/* A TCP connection with a time-out. Failures are SCAST_DISCONNECTED. */
#ifndef SCAST_LINK_H
#define SCAST_LINK_H

#include "spritecast.h"

#include <stdbool.h>
#include <sys/uio.h>

typedef struct {
    int fd;         /* -1 when closed */
    double timeout; /* seconds without progress; negative for no limit */
    double last_write;
    int burst; /* writes in quick succession */
} scast_link;

/* A malformed address is SCAST_INVALID. */
scast_status scast_link_open(scast_link *link, const char *address, double timeout);
void scast_link_close(scast_link *link);

/* Unless it is `urgent`, a write in a burst may wait in the kernel to share a packet. */
scast_status scast_link_write(scast_link *link, const struct iovec *parts, size_t count,
                              bool urgent);

/* Waits for at least one byte. */
scast_status scast_link_read(scast_link *link, void *buffer, size_t capacity, size_t *received);

#endif
