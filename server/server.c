#include "server/server.h"

#include "base/log.h"
#include "base/platform/file.h"
#include "base/reclaim.h"
#include "renderer/model/row_index_cache.h"
#include "renderer/surface/offscreen.h"
#include "server/live/camera_moves.h"
#include "server/methods/streaming_stats.h"
#include "server/requests/request.h"
#include "server/ui/seat/change_notify.h"
#include "server/ui/seat/pointer_pick.h"

#include <errno.h>
#include <stdlib.h>

#define WINDOW_STOP_SECONDS 0.15
enum { USUAL_HISTORY = 512 << 20 };

static History *reclaimable; // the allocator is global, and so is what it can take back

static bool reclaim(size_t size) {
    const bool any = history_reclaim(reclaimable, size);
    return (mem_used() + size > mem_limit() && row_index_reclaim()) || any;
}

// Unless its size is given, it is for people who watch a live run.
static void size_history(Server *server) {
    LiveScene *live = &server->live;
    const bool watched =
        server->registry.has_window || events_have_subscriber(live->events, EVENT_CHANGED);
    const bool is_run = !live->player && list_empty(&live->client_timelines);
    if (server->options.has_history)
        history_set_limit(&live->history, server->options.history, false);
    else
        history_set_limit(&live->history, watched && is_run ? USUAL_HISTORY : 0, true);
}

static void server_stop(void *context, const char *why) {
    Server *server = context;
    if (server->registry.closing)
        return;
    log_line("stopping: %s", why);
    server->registry.closing = true;
    window_seat_stop(&server->window_seat);
    if (server->live.player)
        player_abandon_seek(server->live.player);
    net_stop(server->net);
}

static double poll_seats(SeatRegistry *registry) {
    hud_stats_poll(&registry->hud_stats, net_bytes_received(registry->net));
    double wait = frame_history_expire(&registry->history);
    LIST_EACH(link, &registry->seats) {
        Seat *seat = CONTAINER(link, Seat, link);
        seat_expire_frames(seat);
        if (seat->rendering)
            render_request_poll(seat->rendering);
        wait = fmin(wait, rewind_poll(&seat->rewind, registry->live));
        wait = fmin(wait, hover_poll(seat));
        wait = fmin(wait, notify_poll(seat, false));
    }
    return wait;
}

static double server_poll(void *context) {
    Server *server = context;
    WindowSeat *window_seat = &server->window_seat;
    live_tick(&server->live);
    size_history(server);
    requests_poll(&server->context.waiters);
    render_queue_collect(&server->render_queue);
    if (window_seat->window && !server->registry.closing && !window_seat_poll_input(window_seat))
        server_stop(server, "the window was closed");
    if (server->registry.closing)
        return render_queue_start(&server->render_queue);
    double wait = indexer_poll(&server->indexer, &server->live.scene);
    wait = fmin(wait, poll_seats(&server->registry));
    if (window_seat->window)
        wait = fmin(wait, window_seat_poll(window_seat));
    else
        offscreen_poll();
    if (!list_empty(&server->render_queue.waiting)) // those jobs reuse the bounds that this finds
        auto_camera_refit_if_due(&server->live);
    if (!live_seeking(&server->live))
        wait = fmin(wait, render_queue_start(&server->render_queue));
    wait = fmin(wait, live_wait(&server->live));
    live_announce_camera(&server->live);
    mirrored_announce_clock(&server->context.mirrored);
    return fmin(wait, events_poll(&server->events));
}

static bool open_net(Server *server, Error *error) {
    const Options *options = &server->options;
    NetHandlers handlers = {.connection = {.context = &server->context,
                                           .open = dispatch_open,
                                           .message = dispatch_message,
                                           .abandon = session_abandon,
                                           .progress = streaming_stats_advance,
                                           .close = session_destroy},
                            .context = server,
                            .poll = server_poll,
                            .stop = server_stop};
    server->net = net_create(&(NetOptions){.host = options->host,
                                           .port = options->port,
                                           .path = options->path,
                                           .max_message = options->max_message,
                                           .beyond_loopback = *options->token},
                             &handlers, error);
    return server->net;
}

// The gl back end draws on the window's GPU, unless another is asked for.
static bool start_render_queue(Server *server, Error *error) {
    const Options *options = &server->options;
    RenderThreadOptions thread_options = {.backend = options->backend,
                                          .threads = options->threads,
                                          .gl = {.gpu = options->gpu},
                                          .wake = net_wake,
                                          .context = server->net};
    if (server->window_seat.window && options->backend != BACKEND_CPU && options->gpu < 0)
        thread_options.gl.shared =
            window_share(server->window_seat.window, options->backend == BACKEND_AUTO);
    if (options->backend != BACKEND_CPU && !thread_options.gl.shared)
        offscreen_prepare();
    return render_queue_init(&server->render_queue, &thread_options, error);
}

static bool open_player(Server *server, Error *error) {
    const Options *options = &server->options;
    FILE *file = options->played ? options->played : file_open(options->play);
    return file ? live_open_player(&server->live, file, options->sized, error)
                : INVALID(error, "%s", strerror(errno));
}

bool server_init(Server *server, Error *error) {
    const Options *options = &server->options;
    LiveScene *live = &server->live;
    Error cause = {0};
    mem_set_limit(options->max_memory);
    indexer_prepare();
    server->context = (ServerContext){.registry = &server->registry,
                                      .token = options->token,
                                      .token_room = sizeof options->token,
                                      .max_message = options->max_message};
    list_init(&server->context.waiters);
    mirrored_init(&server->context.mirrored, &server->live, &server->registry.hud_stats);
    events_init(&server->events);
    live_init(live, &server->events, options->width, options->height, options->play);
    reclaimable = &live->history;
    mem_set_reclaim(reclaim);
    if (options->play && !open_player(server, &cause))
        return INVALID(error, "cannot play %s: %s", text_show_path(options->play).text,
                       cause.message);
    if (!open_net(server, error))
        return false;
    seat_registry_init(&server->registry, live, &server->render_queue, server->net);
    if (!options->headless && !window_seat_open(&server->window_seat, &server->registry, &cause))
        log_line("running headless: %s", cause.message);
    if (!start_render_queue(server, error))
        return false;
    if (options->record &&
        !(live->recorder = recorder_open(options->record, &live->scene, options->precision,
                                         net_wake, server->net, error)))
        return false;
    size_history(server);
    if (live->player)
        live->player->rate = live->player->by_steps = server->window_seat.window;
    // The Python client sets this, so that a headless server never outlives its parent.
    if (!server->window_seat.window && getenv("SPRITECAST_EXIT_WITH_STDIN"))
        net_watch_stdin(server->net);
    return true;
}

void server_run(Server *server) {
    if (server->live.player)
        server->live.player->wall = seconds_now();
    net_run(server->net);
    // The main thread may be stuck in the display's driver, so it is not waited for.
    if (server->window_seat.window && !window_stop(server->window_seat.window, WINDOW_STOP_SECONDS))
        _Exit(live_close_recording(&server->live) ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool server_finish(Server *server) {
    bool whole = live_close_recording(&server->live);
    indexer_finish(&server->indexer);
    render_queue_finish(&server->render_queue);
    window_seat_finish(&server->window_seat);
    seat_registry_finish(&server->registry);
    if (server->net)
        net_destroy(server->net);
    events_finish(&server->events);
    live_finish(&server->live);
    mem_trim();
    return whole;
}
