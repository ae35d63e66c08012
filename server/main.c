#include "base/log.h"
#include "base/platform/process.h"
#include "base/platform/thread.h"
#include "server/demo/demo.h"
#include "server/server.h"

#include <stdio.h>
#include <stdlib.h>

static void announce(const Server *server) {
    printf("listening on %s\n", net_address(server->net));
    fflush(stdout);
}

// The address is announced once the demo is in place, so that a first screenshot shows it.
static void send_demo(void *argument) {
    const Server *server = argument;
    Error error = {0};
    if (!demo_send(net_address(server->net), server->options.token, &error))
        log_line("the demo could not be shown: %s", error.message);
    announce(server);
}

static void serve(void *server) {
    server_run(server);
}

// GLFW needs the main thread, so with a window the network gets another.
static bool run(Server *server, Error *error) {
    Thread demo, network;
    Window *window = server->window_seat.window;
    bool demo_started = server->options.demo && thread_start(&demo, send_demo, server);
    if (!demo_started)
        announce(server);
    if (!window) {
        server_run(server);
    } else if (thread_start(&network, serve, server)) {
        window_run(window);
        thread_join(&network);
    } else {
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the network thread");
        net_stop(server->net);
    }
    if (demo_started)
        thread_join(&demo);
    return !error->code;
}

int main(int count, char **arguments) {
    static Server server;
    Error error = {0};
    process_prepare();
    Parsed parsed = options_parse(&server.options, count, arguments, &error);
    if (parsed == PARSED_WRONG)
        log_line("%s", error.message);
    if (parsed != PARSED_RUN)
        return parsed == PARSED_DONE ? EXIT_SUCCESS : 2;
    bool ok = server_init(&server, &error) && run(&server, &error);
    if (!ok)
        log_line("%s", error.message);
    return server_finish(&server) && ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
