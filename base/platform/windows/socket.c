// The event loop has started Winsock by the time that any of these is called.
#include "base/platform/socket.h"

#include <errno.h>
#include <uv.h>
#include <winsock2.h>
#include <ws2tcpip.h>

intptr_t socket_bind_private(const char *path) {
    (void)path;
    errno = EAFNOSUPPORT;
    return -1;
}

int socket_listen(intptr_t socket, int backlog) {
    return listen((SOCKET)socket, backlog) ? uv_translate_sys_error(WSAGetLastError()) : 0;
}

int socket_accept(intptr_t listener, intptr_t *accepted) {
    *accepted = (intptr_t)accept((SOCKET)listener, NULL, NULL);
    int cause = *accepted == (intptr_t)INVALID_SOCKET ? WSAGetLastError() : 0;
    return uv_translate_sys_error(cause == WSAECONNRESET ? WSAECONNABORTED : cause);
}

// Here POLLHUP means only that the peer has ended its own side.
PeerState socket_peer_state(intptr_t socket) {
    WSAPOLLFD state = {.fd = (SOCKET)socket, .events = POLLRDNORM};
    if (WSAPoll(&state, 1, 0) != 1)
        return PEER_OPEN;
    if (state.revents & POLLERR)
        return PEER_GONE;
    return state.revents & POLLHUP ? PEER_DONE_SENDING : PEER_OPEN;
}

intptr_t socket_connect(const char *address) {
    Endpoint endpoint = socket_endpoint(address);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    errno = ECONNREFUSED;
    if (getaddrinfo(endpoint.host, endpoint.port, &hints, &found))
        return -1;
    SOCKET stream = socket(found->ai_family, SOCK_STREAM, 0);
    if (stream != INVALID_SOCKET && connect(stream, found->ai_addr, (int)found->ai_addrlen)) {
        closesocket(stream);
        stream = INVALID_SOCKET;
    }
    freeaddrinfo(found);
    return (intptr_t)stream;
}
