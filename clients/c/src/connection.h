/* A connection with a time-out. Only opening and waiting block. Failures are SCAST_DISCONNECTED. */
#pragma once

#include "spritecast.h"

#include <sys/uio.h>

/* POSIX promises no more parts a write than this. */
enum { SCAST_PARTS_A_WRITE = 16 };

typedef struct {
    int fd;          /* -1 when closed */
    int wakeup;      /* a descriptor that ends any wait once it is readable, or -1 */
    int64_t timeout; /* without progress; SCAST_FOREVER for no limit */
    int64_t last_write;
    int burst; /* writes in quick succession */
} scast_connection;

/* Times are in nanoseconds. This one never comes, and may still be added to the present. */
#define SCAST_FOREVER (INT64_MAX / 2)
#define SCAST_SECOND INT64_C(1000000000)
/* Of one call to the system. A longer wait is made of several. */
#define SCAST_LONGEST_WAIT (60 * SCAST_SECOND)

/* Monotonic nanoseconds. */
int64_t scast_now(void);
/* At most SCAST_FOREVER. 0 only for zero and NaN, and -1 for any negative number. */
int64_t scast_nanoseconds(double seconds);

/* `wakeup` and `timeout` are set. A malformed address is SCAST_INVALID. */
scast_status scast_connection_open(scast_connection *connection, const char *address);
void scast_connection_close(scast_connection *connection);

/* Until it can be read, or written if `writing`. False at the deadline, or if `wakeup` is readable.
 */
bool scast_connection_wait(const scast_connection *connection, bool writing, int64_t deadline);
scast_status scast_connection_timed_out(const scast_connection *connection);

/* Unless it is `urgent`, what is written next in a burst may wait to share a packet. */
void scast_connection_pace(scast_connection *connection, bool urgent);
/* Both move what they can at once, which may be nothing. `skip` bytes of the first part have gone.
 */
scast_status scast_connection_write(scast_connection *connection, const struct iovec *parts,
                                    size_t count, size_t skip, size_t *sent);
scast_status scast_connection_read(scast_connection *connection, void *buffer, size_t capacity,
                                   size_t *received);
