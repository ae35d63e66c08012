// The part of socket.h that is the same on every system.
#include "base/platform/socket.h"

#include <stdio.h>
#include <string.h>

const char *socket_path(const char *address) {
    size_t length = strlen(UNIX_PREFIX);
    return strncmp(address, UNIX_PREFIX, length) ? NULL : address + length;
}

Endpoint socket_endpoint(const char *address) {
    const char *colon = strrchr(address, ':');
    int brackets = *address == '[';
    Endpoint endpoint = {.port = colon + 1};
    snprintf(endpoint.host, sizeof endpoint.host, "%.*s", (int)(colon - address) - 2 * brackets,
             address + brackets);
    return endpoint;
}
