#include "server/net/socket_handle.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void format_address(const struct sockaddr_storage *address, char text[ADDRESS_SIZE]) {
    char host[64] = "?";
    bool six = address->ss_family == AF_INET6;
    struct sockaddr_in four; // an IPv6 address has its port in the same place
    memcpy(&four, address, sizeof four);
    if (six)
        uv_ip6_name((const struct sockaddr_in6 *)address, host, sizeof host);
    else if (address->ss_family == AF_INET)
        uv_ip4_name(&four, host, sizeof host);
    snprintf(text, ADDRESS_SIZE, six ? "[%s]:%d" : "%s:%d", host, ntohs(four.sin_port));
}
