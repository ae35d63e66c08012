#include "server/server.h"

#include "base/log.h"
#include "renderer/surface/offscreen.h"
#include "server/asks/ask.h"
#include "server/live/camera.h"
#include "server/methods/preview.h"
#include "server/seats/watch.h"

#include <stdlib.h>

#define WINDOW_STOP_SECONDS 0.15

static void server_stop(void *context, const char *why) {
    Server *server = context;
    if (server->hall.closing)
        return;
    log_line("stopping: %s", why);
    server->hall.closing = true;
    display_stop(&server->display);
    if (server->world.player)
        player_abandon_seek(server->world.player);
    net_stop(server->net);
}

static double server_poll(void *context) {
    Server *server = context;
    Display *display = &server->display;
    world_tick(&server->world);
    asks_poll(&server->desk.waiters);
    frames_collect(&server->frames);
    if (display->window && !server->hall.closing && !display_take_input(display))
        server_stop(server, "the window was closed");
    if (server->hall.closing)
        return frames_start(&server->frames);
    double wait = hall_poll(&server->hall);
    if (display->window)
        wait = fmin(wait, display_poll(display));
    else
        offscreen_poll();
    if (!world_seeking(&server->world))
        wait = fmin(wait, frames_start(&server->frames));
    wait = fmin(wait, world_wait(&server->world));
    world_announce_camera(&server->world);
    return fmin(wait, events_poll(&server->events));
}

static void *open_client(void *server, Connection *connection) {
    return client_open(&((Server *)server)->desk, connection);
}

static bool open_net(Server *server, Error *error) {
    const Options *options = &server->options;
    server->net = net_create(&(NetOptions){.host = options->host,
                                           .port = options->port,
                                           .path = options->path,
                                           .max_message = options->max_message,
                                           .beyond_loopback = *options->token},
                             &(NetHandlers){.context = server,
                                            .open = open_client,
                                            .message = client_receive,
                                            .abandon = client_abandon,
                                            .preview = preview_advance,
                                            .close = client_close,
                                            .poll = server_poll,
                                            .stop = server_stop},
                             error);
    return server->net;
}

// The gl back end draws on the window's GPU, unless another is asked for.
static bool start_painting(Server *server, Error *error) {
    const Options *options = &server->options;
    PainterOptions painting = {.backend = options->backend,
                               .threads = options->threads,
                               .gl = {.gpu = options->gpu},
                               .wake = net_wake,
                               .context = server->net};
    if (server->display.window && options->backend != BACKEND_CPU && options->gpu < 0)
        painting.gl.shared = window_share(server->display.window, options->backend == BACKEND_AUTO);
    if (options->backend != BACKEND_CPU && !painting.gl.shared)
        offscreen_prepare();
    return frames_init(&server->frames, &painting, error);
}

bool server_init(Server *server, Error *error) {
    const Options *options = &server->options;
    World *world = &server->world;
    Error cause = {0};
    mem_set_limit(options->max_memory);
    server->desk = (Desk){.options = options, .hall = &server->hall};
    list_init(&server->desk.waiters);
    events_init(&server->events);
    world_init(world, &server->events, options->width, options->height, options->play);
    if (options->play && !world_open_player(world, options->play, options->sized, &cause))
        return INVALID(error, "cannot play %s: %s", text_show_path(options->play).text,
                       cause.message);
    if (!open_net(server, error))
        return false;
    hall_init(&server->hall, world, &server->frames, server->net);
    if (!options->headless && !display_open(&server->display, &server->hall, &cause))
        log_line("running headless: %s", cause.message);
    if (!start_painting(server, error))
        return false;
    if (options->record &&
        !(world->recorder = recorder_open(options->record, world->scene.width, world->scene.height,
                                          net_wake, server->net, error)))
        return false;
    if (world->player)
        world->player->rate = server->display.window ? 1 : 0;
    // The Python client sets this, so that a headless server never outlives its parent.
    if (!server->display.window && getenv("SPRITECAST_EXIT_WITH_STDIN"))
        net_watch_stdin(server->net);
    return true;
}

void server_run(Server *server) {
    if (server->world.player)
        server->world.player->wall = seconds_now();
    net_run(server->net);
    // The main thread may be stuck in the display's driver, so it is not waited for.
    if (server->display.window && !window_stop(server->display.window, WINDOW_STOP_SECONDS))
        _Exit(world_close_recording(&server->world) ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool server_finish(Server *server) {
    bool whole = world_close_recording(&server->world);
    frames_finish(&server->frames);
    display_finish(&server->display);
    hall_finish(&server->hall);
    if (server->net)
        net_destroy(server->net);
    events_finish(&server->events);
    world_finish(&server->world);
    mem_trim();
    return whole;
}
