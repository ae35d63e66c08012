#include "server/demo/demo.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static int connect_to(const char *address) {
    const char *port = strrchr(address, ':');
    int brackets = *address == '[';
    char host[80];
    struct addrinfo *found;
    snprintf(host, sizeof host, "%.*s", (int)(port - address) - 2 * brackets, address + brackets);
    if (getaddrinfo(host, port + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found))
        return -1;
    int stream = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (stream >= 0 && connect(stream, found->ai_addr, found->ai_addrlen)) {
        close(stream);
        stream = -1;
    }
    freeaddrinfo(found);
    return stream;
}

static bool send_all(int stream, Text bytes) {
    while (bytes.size) {
        ssize_t sent = send(stream, bytes.data, bytes.size, MSG_NOSIGNAL);
        if (sent < 0)
            return errno == EINTR && send_all(stream, bytes);
        bytes = (Text){bytes.data + sent, bytes.size - (size_t)sent};
    }
    return true;
}

bool demo_send(const char *address, const char *token, Error *error) {
    Writer writer = {0};
    write_notification_head(&writer, "hello");
    write_map(&writer, 2);
    write_string(write_key(&writer, "token"), token);
    write_string(write_key(&writer, "name"), "demo");
    demo_write_scene(&writer);
    int stream = writer.failed ? -1 : connect_to(address);
    bool ok = stream >= 0;
    for (size_t i = 0; ok && i <= 2 * writer.attachments.count; i++)
        ok = send_all(stream, writer_piece(&writer, i));
    // The server closes its side once it has applied everything, and logs what it refuses.
    char byte;
    ok = ok && !shutdown(stream, SHUT_WR) && recv(stream, &byte, 1, 0) == 0;
    if (!ok)
        error_set(error, ERROR_UNSUPPORTED, "%s", strerror(writer.failed ? ENOMEM : errno));
    if (stream >= 0)
        close(stream);
    writer_finish(&writer);
    return ok;
}
