#include "peer_user_check.h"

#include "error.h"

#ifdef __linux__
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LOOPBACK_INDEX = 1 };

typedef union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} address;

static scast_status check_user(uid_t user) {
    if (user == 0 || user == geteuid())
        return SCAST_OK;
    return scast_fail(SCAST_DISCONNECTED,
                      "the server is another user's (uid %u), so nothing was sent. Choose another "
                      "address, or set SPRITECAST_TOKEN to that server's token",
                      (unsigned)user);
}

/* Returns the family. An IPv4 address, mapped to IPv6 or not, takes the first word. */
static unsigned char copy_address(const address *from, uint32_t words[4]) {
    if (from->any.sa_family == AF_INET) {
        words[0] = from->four.sin_addr.s_addr;
    } else if (IN6_IS_ADDR_V4MAPPED(&from->six.sin6_addr)) {
        memcpy(words, from->six.sin6_addr.s6_addr + 12, 4);
    } else {
        memcpy(words, &from->six.sin6_addr, 16);
        return AF_INET6;
    }
    return AF_INET;
}

/* By sock_diag(7). Gives 0 if the server is not on loopback, or the system does not say. */
static uid_t tcp_user(const address *server, const address *client, in_port_t client_port) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } ask = {{sizeof ask, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
             {.sdiag_protocol = IPPROTO_TCP,
              .id = {.idiag_sport = server->four.sin_port,
                     .idiag_dport = client_port,
                     .idiag_if = LOOPBACK_INDEX,
                     .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    ask.body.sdiag_family = copy_address(server, ask.body.id.idiag_src);
    copy_address(client, ask.body.id.idiag_dst);
    if (ask.body.sdiag_family == AF_INET ? ntohl(ask.body.id.idiag_src[0]) >> 24 != 127
                                         : !IN6_IS_ADDR_LOOPBACK(&server->six.sin6_addr))
        return 0;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return 0;
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } reply;
    bool found = send(kernel, &ask, sizeof ask, 0) > 0 &&
                 recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
                 reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    (void)close(kernel);
    return found ? reply.body.idiag_uid : 0;
}

scast_status scast_check_owner(int fd) {
    address server = {.six = {0}}, client = {.six = {0}};
    if (getpeername(fd, &server.any, &(socklen_t){sizeof server}) ||
        getsockname(fd, &client.any, &(socklen_t){sizeof client}))
        return SCAST_OK; /* the connection has ended, as the first write will find */
    if (server.any.sa_family == AF_UNIX) {
        struct ucred peer = {0};
        (void)getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
        return check_user(peer.uid);
    }
    /* Port 0 finds the listener, since a connection may have no user until it is accepted. */
    scast_status status = check_user(tcp_user(&server, &client, 0));
    return status ? status : check_user(tcp_user(&server, &client, client.four.sin_port));
}
#else
scast_status scast_check_owner(int fd) {
    (void)fd;
    return SCAST_OK;
}
#endif
