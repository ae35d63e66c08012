// Connects to the server and sends the demo's scene.
#include "server/demo/demo.h"

#include "base/platform/socket.h"

#include <errno.h>

bool demo_send(const char *address, const char *token, Error *error) {
    MsgpackWriter writer = {0};
    write_notification_head(&writer, "hello");
    write_map(&writer, 2);
    write_string(write_key(&writer, "token"), token);
    write_string(write_key(&writer, "name"), "demo");
    demo_write_scene(&writer);
    intptr_t stream = writer.failed ? -1 : socket_connect(address);
    bool ok = stream >= 0;
    for (size_t i = 0; ok && i <= 2 * writer.attachments.count; i++) {
        Text piece = writer_piece(&writer, i);
        ok = socket_send(stream, piece.data, piece.size);
    }
    // The server closes its side once it has applied everything, and logs what it refuses.
    ok = stream >= 0 && socket_hang_up(stream) && ok;
    if (!ok)
        error_set(error, ERROR_UNSUPPORTED, "%s", strerror(writer.failed ? ENOMEM : errno));
    writer_finish(&writer);
    return ok;
}
