#include "server/display.h"

#include "base/log.h"
#include "server/overlay/guides.h"
#include "server/scene/snapshot.h"
#include "server/server.h"

// A still picture is drawn again, smoothly, after this long, unless that would take too long.
#define REFINE_SECONDS 0.3
#define SLOWEST_REFINED 0.5

bool display_init(Server *server, Error *error) {
    Display *display = &server->display;
    const Options *options = &server->options;
    Error cause = {0};
    list_init(&display->queue);
    display->density = 1;
    display->painter =
        painter_create(options->backend, options->threads, net_wake, server->net, error);
    if (!display->painter || options->headless)
        return display->painter;
    display->window = window_open(options->width, options->height, net_wake, server->net, &cause);
    if (!display->window)
        log_line("running headless: %s", cause.message);
    return true;
}

void display_finish(Display *display) {
    if (display->painter)
        painter_destroy(display->painter);
    if (display->window)
        window_close(display->window);
    shot_finish(&display->shot);
    showing_set(&display->showing, NULL);
}

void display_request(Display *display, Shot *shot) {
    list_append(&display->queue, &shot->link);
}

uint64_t display_version(const Server *server) {
    return server->scene.version + server->viewer.version;
}

void showing_set(Showing *showing, const Shot *shot) {
    mem_release(showing->frame);
    *showing = shot ? (Showing){mem_retain(shot->frame), shot->steps} : (Showing){0};
}

// An object whose sprites have all expired is still, whatever its style says.
static bool is_animated(const Frame *frame) {
    for (size_t i = 0; i < frame->objects.count; i++) {
        Instant now;
        instant_init(&now, frame->objects.items[i], frame->time);
        if (!instant_animated(&now))
            continue;
        for (size_t block = 0; block < blocks_for(now.sprites->count); block++) {
            Box box = block_box(&now, block, now.time);
            if (!box_empty(&box))
                return true;
        }
    }
    return false;
}

static bool compose(Server *server, Shot *shot) {
    Scene *scene = &server->scene;
    shot->width = shot->width ? shot->width : scene->width;
    shot->height = shot->height ? shot->height : scene->height;
    double density =
        shot == &server->display.shot ? server->display.density : overlay_density(shot->height);
    Camera camera = server_camera(server, shot->width, shot->height);
    shot->version = display_version(server);
    shot->steps = scene->stage.steps;
    shot->frame =
        scene_snapshot(scene, &camera, shot->width, shot->height, NULL, &shot->active_areas);
    if (!shot->frame)
        return false;
    // What moves out of view may come into it, and a clock that runs backwards may undo anything.
    shot->animated =
        !list_empty(&scene->moving) || scene->stage.clock.rate < 0 || is_animated(shot->frame);
    if (!guides_add(shot->frame, &scene->stage.backdrop, shot->supersample, density))
        return false;
    shot->overlay = shot->with_overlay ? viewer_overlay(server, shot, density) : NULL;
    return shot->overlay || !shot->with_overlay;
}

static void show_in_window(Shot *shot) {
    Server *server = CONTAINER(shot, Server, display.shot);
    Display *display = &server->display;
    if (shot->image.pixels) {
        char title[256];
        server->viewer.meter.frames += display->fresh;
        viewer_title(server, &shot->stats, title, sizeof title);
        window_show(display->window, &shot->image, title);
        showing_set(&display->showing, shot);
        display->shown_animated = shot->animated;
        display->refined |= shot->stats.seconds > SLOWEST_REFINED;
    } else {
        log_limited("a frame was left out, as memory is short");
    }
    display->shown_version = shot->version;
    display->last_change = display->fresh ? seconds_now() : display->last_change;
    shot_finish(shot);
}

static double poll_window(Server *server) {
    Display *display = &server->display;
    Scene *scene = &server->scene;
    WindowState state = window_state(display->window);
    if (state.closed)
        server_stop(server, "the window was closed");
    if (state.width != scene->width || state.height != scene->height ||
        state.density != display->density) {
        scene->width = MIN(state.width, LIMIT_SIDE);
        scene->height = MIN(state.height, LIMIT_SIDE);
        display->density = state.density;
        server->viewer.version++;
    }
    if (display->shot.done || !state.ready || server->stopping)
        return INFINITY;
    bool fresh = display->shown_version != display_version(server) ||
                 (display->shown_animated && server_running(server));
    bool smooth =
        !fresh && !display->refined && seconds_now() >= display->last_change + REFINE_SECONDS;
    if (!fresh && !smooth && display->shown_hud == server->viewer.meter.version)
        return display->refined ? INFINITY : display->last_change + REFINE_SECONDS - seconds_now();
    if (seconds_now() < display->last_start + FRAME_SECONDS)
        return display->last_start + FRAME_SECONDS - seconds_now();
    // Timers are a millisecond coarse, so the pace is kept from the moment that a frame was due.
    display->last_start =
        fmax(display->last_start + FRAME_SECONDS, seconds_now() - FRAME_SECONDS / 4);
    display->fresh = fresh;
    display->refined = !fresh && (smooth || display->refined);
    display->shown_hud = server->viewer.meter.version;
    display->shot =
        (Shot){.supersample = display->refined && display->stats.seconds <= SLOWEST_REFINED ? 2 : 1,
               .with_overlay = true,
               .interactive = true,
               .done = show_in_window};
    display_request(display, &display->shot);
    return INFINITY;
}

double display_poll(Server *server) {
    Display *display = &server->display;
    if (display->drawing && !painter_busy(display->painter)) {
        Shot *shot = display->drawing;
        display->drawing = NULL;
        if (shot->image.pixels) {
            display->frames++;
            display->stats = shot->stats;
            display->active_areas = shot->active_areas;
            server->viewer.meter.frames += !display->window;
        }
        shot->done(shot);
    }
    double wait = display->window ? poll_window(server) : INFINITY;
    while (!display->drawing && !list_empty(&display->queue)) {
        Shot *shot = CONTAINER(display->queue.next, Shot, link);
        list_remove(&shot->link);
        if (compose(server, shot)) {
            display->drawing = shot;
            painter_start(display->painter, shot);
        } else {
            shot->done(shot);
        }
    }
    return wait;
}
