#include "base/platform/acknowledge.h"

#include <uv.h>

void socket_acknowledge(intptr_t socket) {
#ifdef __linux__
    setsockopt((int)socket, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
#else
    (void)socket;
#endif
}
