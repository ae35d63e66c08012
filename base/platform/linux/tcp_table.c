// By sock_diag(7), which finds one socket from its addresses and needs no privilege.
#include "base/platform/tcp_table.h"

#include <linux/filter.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifndef SO_BUF_LOCK // in headers from Linux 5.15
#define SO_BUF_LOCK 72
#endif

enum { LOOPBACK_INDEX = 1, USUAL_OVERFLOW_UID = 65534 };

struct TcpTable {
    int netlink; // or -1
    uint32_t sequence;
    uid_t unmapped; // what a user with no id in this namespace reads as, or -1
    bool orphans_keep_uid;
    int usual_buffer; // what the listener had before delay_fin()
};

// An orphan is a socket that has been closed. Before Linux 6.17, each reads as root's.
static bool orphans_keep_uid(void) {
    struct utsname system;
    return !uname(&system) && strverscmp(system.release, "6.17") >= 0;
}

// The last number on a file's first line.
static unsigned long read_number(const char *path, unsigned long otherwise) {
    char line[64];
    FILE *file = fopen(path, "re");
    if (!file)
        return otherwise;
    bool found = fgets(line, sizeof line, file);
    fclose(file);
    const char *space = found ? strrchr(line, ' ') : NULL;
    return found ? strtoul(space ? space : line, NULL, 10) : otherwise;
}

static uid_t unmapped_uid(void) {
    bool all_mapped = read_number("/proc/self/uid_map", 0) == UINT32_MAX;
    return all_mapped ? (uid_t)-1
                      : (uid_t)read_number("/proc/sys/kernel/overflowuid", USUAL_OVERFLOW_UID);
}

// Where no connection matches, it finds a socket that listens on `local`.
static bool find(TcpTable *table, const TcpEnd *local, const TcpEnd *remote,
                 struct inet_diag_msg *found) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        .header = {.nlmsg_len = sizeof request,
                   .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                   .nlmsg_flags = NLM_F_REQUEST,
                   .nlmsg_seq = ++table->sequence},
        .body = {.sdiag_family = local->six ? AF_INET6 : AF_INET,
                 .sdiag_protocol = IPPROTO_TCP,
                 .id = {.idiag_sport = local->port,
                        .idiag_dport = remote->port,
                        .idiag_if = LOOPBACK_INDEX,
                        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}},
    };
    memcpy(request.body.id.idiag_src, local->address, sizeof local->address);
    memcpy(request.body.id.idiag_dst, remote->address, sizeof remote->address);
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } reply;
    // The kernel has answered by the time that send returns.
    if (send(table->netlink, &request, sizeof request, 0) < 0 ||
        recv(table->netlink, &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
        reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || reply.header.nlmsg_seq != table->sequence)
        return false;
    *found = reply.body;
    return true;
}

// The kernel doubles the size. Unlocked, it still grows with the traffic.
static void set_receive_buffer(intptr_t socket, int size) {
    setsockopt((int)socket, SOL_SOCKET, SO_RCVBUF, &(int){size / 2}, sizeof(int));
    setsockopt((int)socket, SOL_SOCKET, SO_BUF_LOCK, &(int){0}, sizeof(int));
}

// An orphan keeps its user until its FIN is acknowledged, so that is put off until we have asked.
// Accepted sockets inherit both settings.
static void delay_fin(TcpTable *table, intptr_t listener) {
    // This drops each FIN, which the peer sends again later. Newer kernels ask for CAP_NET_ADMIN.
    struct sock_filter drop_fin[] = {
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct tcphdr, th_flags)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_FIN, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
    };
    struct sock_fprog program = {.len = sizeof drop_fin / sizeof *drop_fin, .filter = drop_fin};
    setsockopt((int)listener, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program);
    // With the smallest receive window, a peer that has sent over a kilobyte cannot send its FIN
    // before we read. For the rest the acknowledgement waits 8 to 40 ms; with the usual window it
    // may go at once.
    if (!getsockopt((int)listener, SOL_SOCKET, SO_RCVBUF, &table->usual_buffer,
                    &(socklen_t){sizeof(int)}))
        set_receive_buffer(listener, 0);
}

TcpTable *tcp_table_create(intptr_t listener, const TcpEnd *end) {
    TcpTable *table = malloc(sizeof *table);
    if (!table)
        return NULL;
    *table = (TcpTable){.netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG),
                        .unmapped = unmapped_uid(),
                        .orphans_keep_uid = orphans_keep_uid()};
    // Once connected, it takes messages from the kernel alone. The first question may have to load
    // a module, and a kernel that lacks the module says only that there is no such socket.
    struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
    struct inet_diag_msg found;
    if (table->netlink >= 0 &&
        (connect(table->netlink, (struct sockaddr *)&kernel, sizeof kernel) ||
         !find(table, end, &(TcpEnd){0}, &found))) {
        close(table->netlink);
        table->netlink = -1;
    }
    if (table->orphans_keep_uid)
        delay_fin(table, listener);
    return table;
}

void tcp_table_release(const TcpTable *table, intptr_t socket) {
    if (!table->orphans_keep_uid)
        return;
    setsockopt((int)socket, SOL_SOCKET, SO_DETACH_FILTER, &(int){0}, sizeof(int));
    set_receive_buffer(socket, table->usual_buffer);
    setsockopt((int)socket, IPPROTO_TCP, TCP_WINDOW_CLAMP, &table->usual_buffer, sizeof(int));
}

void tcp_table_destroy(TcpTable *table) {
    if (table->netlink >= 0)
        close(table->netlink);
    free(table);
}

// What is left of an orphan after FIN_WAIT1 reads as root's on every kernel. The other states are
// those of a new socket that has taken the port.
static bool has_true_uid(const TcpTable *table, const struct inet_diag_msg *found) {
    if (found->idiag_state == TCP_FIN_WAIT1)
        return found->idiag_inode || table->orphans_keep_uid;
    return found->idiag_inode &&
           (found->idiag_state == TCP_ESTABLISHED || found->idiag_state == TCP_FIN_WAIT2);
}

PeerUser tcp_table_user(TcpTable *table, const TcpEnd *client, const TcpEnd *server) {
    struct inet_diag_msg found;
    if (table->netlink < 0)
        return PEER_NO_TABLE;
    if (!find(table, client, server, &found))
        return PEER_NOT_LISTED;
    if (!has_true_uid(table, &found))
        return PEER_CLOSED;
    if (found.idiag_uid == table->unmapped)
        return PEER_UNMAPPED;
    return found.idiag_uid == geteuid() ? PEER_SAME_USER : PEER_OTHER_USER;
}
