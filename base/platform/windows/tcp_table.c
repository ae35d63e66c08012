// By GetExtendedTcpTable, which names the process that connected. Its token gives the user.
#include "base/platform/tcp_table.h"

#include <stdlib.h>
#include <string.h>
#include <winsock2.h>
#include <ws2tcpip.h>

#include <iphlpapi.h> // after Winsock

struct TcpTable {
    void *rows;
    DWORD capacity;
};

typedef union User {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} User;

TcpTable *tcp_table_create(intptr_t listener, const TcpEnd *end) {
    (void)listener, (void)end;
    return calloc(1, sizeof(TcpTable));
}

void tcp_table_release(const TcpTable *table, intptr_t socket) {
    (void)table, (void)socket;
}

void tcp_table_destroy(TcpTable *table) {
    free(table->rows);
    free(table);
}

static bool read_table(TcpTable *table, ULONG family) {
    for (;;) {
        DWORD size = table->capacity;
        DWORD status = GetExtendedTcpTable(table->rows, &size, FALSE, family,
                                           TCP_TABLE_OWNER_MODULE_CONNECTIONS, 0);
        if (status != ERROR_INSUFFICIENT_BUFFER)
            return status == NO_ERROR && table->rows;
        free(table->rows);
        table->rows = malloc(2 * (size_t)size);
        table->capacity = table->rows ? 2 * size : 0;
        if (!table->rows)
            return false;
    }
}

static bool read_user(HANDLE process, User *user) {
    HANDLE token;
    if (!OpenProcessToken(process, TOKEN_QUERY, &token))
        return false;
    bool known = GetTokenInformation(token, TokenUser, user, sizeof *user, &(DWORD){0});
    CloseHandle(token);
    return known;
}

// A process that is younger than the socket has only been given its maker's id. Wine gives no time.
static bool is_older(HANDLE process, LARGE_INTEGER connected) {
    FILETIME created, unused;
    return GetProcessTimes(process, &created, &unused, &unused, &unused) &&
           (!connected.QuadPart ||
            CompareFileTime(&created, &(FILETIME){connected.LowPart, connected.HighPart}) <= 0);
}

static PeerUser user_of(DWORD state, DWORD id, LARGE_INTEGER connected) {
    if (state != MIB_TCP_STATE_ESTAB && state != MIB_TCP_STATE_FIN_WAIT1 &&
        state != MIB_TCP_STATE_FIN_WAIT2)
        return PEER_CLOSED;
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED ? PEER_OTHER_USER : PEER_CLOSED;
    User ours, theirs;
    bool same = read_user(GetCurrentProcess(), &ours) && read_user(process, &theirs) &&
                EqualSid(ours.token.User.Sid, theirs.token.User.Sid);
    bool maker = is_older(process, connected);
    CloseHandle(process);
    return !maker ? PEER_CLOSED : same ? PEER_SAME_USER : PEER_OTHER_USER;
}

static bool is_four(const TcpEnd *end, DWORD address, DWORD port) {
    return (uint16_t)port == end->port && !memcmp(&address, end->address, 4);
}

static bool is_six(const TcpEnd *end, const UCHAR address[16], DWORD port) {
    static const UCHAR MAPPED[12] = {[10] = 0xff, [11] = 0xff};
    return (uint16_t)port == end->port &&
           (end->six ? !memcmp(address, end->address, 16)
                     : !memcmp(address, MAPPED, 12) && !memcmp(address + 12, end->address, 4));
}

// A socket of both families may be listed with either.
PeerUser tcp_table_user(TcpTable *table, const TcpEnd *client, const TcpEnd *server) {
    if (!client->six) {
        if (!read_table(table, AF_INET))
            return PEER_NO_TABLE;
        const MIB_TCPTABLE_OWNER_MODULE *four = table->rows;
        const MIB_TCPROW_OWNER_MODULE *row = four->table;
        for (DWORD i = 0; i < four->dwNumEntries; i++, row++)
            if (is_four(client, row->dwLocalAddr, row->dwLocalPort) &&
                is_four(server, row->dwRemoteAddr, row->dwRemotePort))
                return user_of(row->dwState, row->dwOwningPid, row->liCreateTimestamp);
    }
    if (!read_table(table, AF_INET6))
        return PEER_NO_TABLE;
    const MIB_TCP6TABLE_OWNER_MODULE *six = table->rows;
    const MIB_TCP6ROW_OWNER_MODULE *row = six->table;
    for (DWORD i = 0; i < six->dwNumEntries; i++, row++)
        if (is_six(client, row->ucLocalAddr, row->dwLocalPort) &&
            is_six(server, row->ucRemoteAddr, row->dwRemotePort))
            return user_of(row->dwState, row->dwOwningPid, row->liCreateTimestamp);
    return PEER_NOT_LISTED;
}
