// The server as a WebAssembly module, which plays one recording. The page's module_server.js is its
// only client.
#include "base/platform/clock.h"
#include "server/server.h"
#include "server/wasm/memory_net.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

__attribute__((import_module("page"), import_name("receive"))) void receive(const void *bytes,
                                                                            size_t size);

static Server server;

// For the recording and for messages. NULL when memory runs out.
void *EXPORT(reserve)(size_t size) {
    return mem_alloc(size);
}

// Keeps the recording. Returns why it cannot be played, or NULL.
const char *EXPORT(play)(void *recording, size_t size) {
    static Error error;
    server.options = (Options){.headless = true,
                               .width = 1,
                               .height = 1,
                               .threads = 1,
                               .backend = BACKEND_CPU,
                               .max_memory = INT32_MAX,
                               .max_message = LIMIT_MESSAGE,
                               .play = "this file",
                               .played = fmemopen(recording, size, "rb")};
    if (!server_init(&server, &error))
        return error.message;
    server.live.player->wall = seconds_now();
    server.registry.hud_stats.omitted = true;
    return NULL;
}

// Takes over the message, which stays valid until the next.
bool EXPORT(call)(const uint8_t *message, size_t size) {
    static const uint8_t *last;
    mem_release(last);
    return memory_net_send(server.net, last = message, size);
}

double EXPORT(turn)(void) {
    return memory_net_poll(server.net, receive);
}
