// By the sysctl that netstat reads. It gives a run of records for each socket, and each record
// starts with its size and kind. The SDK does not declare them, so their fields go by offset.
#include "base/platform/tcp_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysctl.h>
#include <unistd.h>

#define TABLE_NAME "net.inet.tcp.pcblist_n"

enum { RECORD_KIND = 4, RECORD_HEAD = 8, KIND_SOCKET = 0x01, KIND_INPCB = 0x10 };
// struct xinpcb_n. An IPv4 address is the last 4 bytes of its 16.
enum { REMOTE_PORT = 16, LOCAL_PORT = 18, VERSIONS = 44, REMOTE_ADDRESS = 48, LOCAL_ADDRESS = 64 };
enum { INPCB_SIZE = 80, HAS_IPV4 = 1 };
// struct xsocket_n, which follows it.
enum { SOCKET_STATE = 26, SOCKET_UID = 64, SOCKET_SIZE = 68, IS_CONNECTING = 4 };

struct TcpTable {
    uint8_t *bytes;
    size_t size, capacity;
};

TcpTable *tcp_table_create(intptr_t listener, const TcpEnd *end) {
    (void)listener, (void)end;
    return calloc(1, sizeof(TcpTable));
}

void tcp_table_release(const TcpTable *table, intptr_t socket) {
    (void)table, (void)socket;
}

void tcp_table_destroy(TcpTable *table) {
    free(table->bytes);
    free(table);
}

static bool read_table(TcpTable *table) {
    for (;;) {
        table->size = table->capacity;
        if (table->bytes && !sysctlbyname(TABLE_NAME, table->bytes, &table->size, NULL, 0))
            return true;
        size_t needed;
        if ((table->bytes && errno != ENOMEM) || sysctlbyname(TABLE_NAME, NULL, &needed, NULL, 0))
            return false;
        free(table->bytes);
        table->capacity += needed;
        if (!(table->bytes = malloc(table->capacity)))
            return false;
    }
}

static uint32_t read_u32(const uint8_t *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static bool is_end(const TcpEnd *end, const uint8_t *port, const uint8_t *address) {
    size_t size = end->six ? 16 : 4;
    return !memcmp(port, &end->port, 2) && !memcmp(address + 16 - size, end->address, size);
}

static bool is_connection(const uint8_t *inpcb, const TcpEnd *client, const TcpEnd *server) {
    return (client->six || inpcb[VERSIONS] & HAS_IPV4) &&
           is_end(client, inpcb + LOCAL_PORT, inpcb + LOCAL_ADDRESS) &&
           is_end(server, inpcb + REMOTE_PORT, inpcb + REMOTE_ADDRESS);
}

// A socket keeps its user here after it has been closed.
PeerUser tcp_table_user(TcpTable *table, const TcpEnd *client, const TcpEnd *server) {
    if (!read_table(table))
        return PEER_NO_TABLE;
    PeerUser user = PEER_NOT_LISTED;
    bool matches = false;
    for (size_t at = 0; at + RECORD_HEAD <= table->size;) {
        const uint8_t *record = table->bytes + at;
        size_t size = read_u32(record);
        if (size < RECORD_HEAD || size > table->size - at)
            break;
        uint32_t kind = read_u32(record + RECORD_KIND);
        if (matches && kind == KIND_SOCKET && size >= SOCKET_SIZE &&
            !(record[SOCKET_STATE] & IS_CONNECTING)) {
            if (read_u32(record + SOCKET_UID) != geteuid())
                return PEER_OTHER_USER;
            user = PEER_SAME_USER;
        }
        matches = kind == KIND_INPCB && size >= INPCB_SIZE && is_connection(record, client, server);
        at += (size + 7) / 8 * 8;
    }
    return user;
}
