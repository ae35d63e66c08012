#include "server/server.h"

#include "base/log.h"
#include "server/client.h"
#include "server/events.h"
#include "server/scene/fit.h"

#include <errno.h>
#include <stdlib.h>

void server_tick(Server *server) {
    Error error = {0};
    if (!server->player)
        scene_tick(&server->scene, seconds_now());
    else if (!player_advance(server->player, seconds_now(), &error))
        log_limited("playback has paused: %s", error.message);
    events_report_endings(server);
}

void server_set_camera(Server *server, const Camera *camera) {
    if (!camera_valid(camera))
        return;
    server->scene.stage.camera = *camera;
    server->scene.stage.camera_set = true;
    server->viewer.version++;
    if (server->player)
        server->player->own_camera = true;
    if (server->recorder)
        recorder_add_camera(server->recorder, &server->scene, RECORD_CALL);
}

void server_set_rate(Server *server, double rate) {
    server->viewer.version++;
    if (server->player) {
        server->player->rate = rate;
        return;
    }
    scene_set_clock(&server->scene, server->scene.time, rate);
    if (server->recorder)
        recorder_add_rate(server->recorder, &server->scene);
}

Camera server_camera(Server *server, int width, int height) {
    Scene *scene = &server->scene;
    Stage *stage = &scene->stage;
    if (stage->camera_set)
        return stage->camera;
    if (scene_keep_in_view(scene, &stage->camera, stage->camera_fitted, scene->width,
                           scene->height)) {
        stage->camera_fitted = true;
        if (server->recorder)
            recorder_add_camera(server->recorder, scene, RECORD_REFIT);
    }
    Camera camera = stage->camera;
    if (width * scene->height < height * scene->width) // a narrower picture may need more room
        scene_keep_in_view(scene, &camera, true, width, height);
    return camera;
}

bool server_running(const Server *server) {
    return server->scene.stage.clock.rate != 0 && (!server->player || server->player->rate != 0);
}

static double server_poll(void *context) {
    Server *server = context;
    server_tick(server);
    clients_poll(server);
    double wait = viewer_poll(server);
    wait = fmin(wait, display_poll(server));
    wait = fmin(wait, events_poll(server));
    return server->player && server->player->rate != 0 ? fmin(wait, FRAME_SECONDS) : wait;
}

void server_stop(void *context, const char *why) {
    Server *server = context;
    if (server->stopping)
        return;
    log_line("stopping: %s", why);
    server->stopping = true;
    net_stop(server->net);
}

static void on_clock(void *server) {
    events_report_endings(server);
}

static bool open_player(Server *server, Error *error) {
    Options *options = &server->options;
    FILE *file = fopen(options->play, "rbe");
    if (!file)
        return INVALID(error, "%s", strerror(errno));
    server->player = mem_zalloc(sizeof(Player));
    if (!server->player) {
        fclose(file);
        return NO_MEMORY(error);
    }
    if (!player_init(server->player, file, error))
        return false;
    if (!options->sized) {
        server->scene.width = options->width = (int)server->player->reader.header.width;
        server->scene.height = options->height = (int)server->player->reader.header.height;
    }
    if (!player_load(server->player, &server->scene, error))
        return false;
    if (error->code)
        log_line("warning: the recording plays only up to %.2f s, as %s", server->player->duration,
                 error->message);
    *error = (Error){0};
    return true;
}

bool server_init(Server *server, Error *error) {
    Options *options = &server->options;
    mem_set_limit(options->max_memory);
    scene_init(&server->scene, options->width, options->height, options->play ? 0 : seconds_now());
    server->scene.on_clock = options->play ? NULL : on_clock;
    server->scene.context = server;
    list_init(&server->clients);
    list_init(&server->subscribers);
    list_init(&server->disk_waiters);
    Error cause = {0};
    if (options->play && !open_player(server, &cause))
        return INVALID(error, "cannot play %s: %s", text_show_path(options->play).text,
                       cause.message);
    server->net = net_create(&(NetOptions){.host = options->host,
                                           .port = options->port,
                                           .path = options->path,
                                           .max_message = options->max_message,
                                           .beyond_loopback = *options->token},
                             &(NetHandlers){.context = server,
                                            .open = client_open,
                                            .message = client_receive,
                                            .close = client_close,
                                            .poll = server_poll,
                                            .stop = server_stop},
                             error);
    if (!server->net || !display_init(server, error))
        return false;
    if (options->record &&
        !(server->recorder = recorder_open(options->record, server->scene.width,
                                           server->scene.height, net_wake, server->net, error)))
        return false;
    if (server->player)
        server->player->rate = server->display.window ? 1 : 0;
    // The Python client sets this, so that a headless server never outlives its parent.
    if (!server->display.window && getenv("SPRITECAST_EXIT_WITH_STDIN"))
        net_watch_stdin(server->net);
    return true;
}

void server_run(Server *server) {
    if (server->player)
        server->player->wall = seconds_now();
    net_run(server->net);
    if (server->display.window)
        window_stop(server->display.window);
}

bool server_finish(Server *server) {
    bool whole = !server->recorder || recorder_close(server->recorder);
    display_finish(&server->display);
    viewer_finish(&server->viewer);
    if (server->net)
        net_destroy(server->net);
    if (server->player)
        player_finish(server->player);
    mem_release(server->player);
    scene_finish(&server->scene);
    mem_trim();
    return whole;
}
