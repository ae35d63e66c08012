#include "base/log.h"
#include "server/demo/demo.h"
#include "server/server.h"

#include <pthread.h>
#include <stdlib.h>

static void announce(const Server *server) {
    printf("listening on %s\n", net_address(server->net));
    fflush(stdout);
}

// The address is announced once the demo is in place, so that a first screenshot shows it.
static void *send_demo(void *argument) {
    const Server *server = argument;
    Error error = {0};
    if (!demo_send(net_address(server->net), server->options.token, &error))
        log_line("the demo could not be shown: %s", error.message);
    announce(server);
    return NULL;
}

static void *serve(void *server) {
    server_run(server);
    return NULL;
}

// GLFW needs the main thread, so with a window the network gets another.
static bool run(Server *server, Error *error) {
    pthread_t demo, network;
    Window *window = server->display.window;
    bool demo_started = server->options.demo && !pthread_create(&demo, NULL, send_demo, server);
    if (!demo_started)
        announce(server);
    if (!window) {
        server_run(server);
    } else if (!pthread_create(&network, NULL, serve, server)) {
        window_run(window);
        pthread_join(network, NULL);
    } else {
        error_set(error, ERROR_LIMIT_EXCEEDED, "cannot start the network thread");
        net_stop(server->net);
    }
    if (demo_started)
        pthread_join(demo, NULL);
    return !error->code;
}

int main(int count, char **arguments) {
    static Server server;
    Error error = {0};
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
