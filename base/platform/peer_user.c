#include "base/platform/peer_user.h"

#include <string.h>
#include <uv.h>

static bool read_end(intptr_t socket, bool remote, TcpEnd *end) {
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } name = {0};
    socklen_t size = sizeof name;
    if (remote ? getpeername((uv_os_sock_t)socket, &name.any, &size)
               : getsockname((uv_os_sock_t)socket, &name.any, &size))
        return false;
    *end = (TcpEnd){.port = name.four.sin_port}; // an IPv6 address has its port in the same place
    end->six = name.any.sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(&name.six.sin6_addr);
    if (end->six)
        memcpy(end->address, &name.six.sin6_addr, 16);
    else if (name.any.sa_family == AF_INET6)
        memcpy(end->address, name.six.sin6_addr.s6_addr + 12, 4);
    else
        memcpy(end->address, &name.four.sin_addr, 4);
    return true;
}

TcpTable *peer_table_create(intptr_t listener) {
    TcpEnd end = {0};
    read_end(listener, false, &end);
    return tcp_table_create(listener, &end);
}

PeerUser peer_user(TcpTable *table, intptr_t socket) {
    TcpEnd client, server;
    if (!read_end(socket, true, &client) || !read_end(socket, false, &server))
        return PEER_CLOSED;
    PeerUser user = tcp_table_user(table, &client, &server);
    if (user == PEER_SAME_USER)
        tcp_table_release(table, socket);
    // After a reset, what the peer sent can still be read, but another's socket may have its port.
    return read_end(socket, true, &client) ? user : PEER_CLOSED;
}
