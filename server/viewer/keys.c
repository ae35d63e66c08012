// The viewer's keys. overlay.c lists them for the person.
#include "server/viewer/viewer.h"

#include "base/log.h"
#include "server/events.h"
#include "server/scene/fit.h"
#include "server/viewer/navigate.h"

#include <errno.h>
#include <time.h>

// It runs on a worker, and leaves its report in `saved`.
static void write_photo(Job *job) {
    Viewer *viewer = CONTAINER(job, Viewer, saving);
    char stamp[32], name[64];
    size_t size;
    void *png = image_encode_png(&viewer->photo.image, &size);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
             localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    FILE *file = NULL;
    errno = png ? EEXIST : ENOMEM;
    for (int copy = 0; !file && errno == EEXIST && copy < 100; copy++) {
        snprintf(name, sizeof name, "spritecast-%s%s%.0d.png", stamp, copy ? "-" : "", copy);
        file = fopen(name, "wbxe");
    }
    bool written = file && fwrite(png, size, 1, file) == 1;
    if (file && !fclose(file) && written)
        snprintf(viewer->saved, sizeof viewer->saved, "saved %s", name);
    else
        snprintf(viewer->saved, sizeof viewer->saved, "cannot save a screenshot here: %s",
                 strerror(errno));
    mem_release(png);
}

static void photo_saved(Job *job) {
    Viewer *viewer = CONTAINER(job, Viewer, saving);
    memcpy(viewer->notice, viewer->saved, sizeof viewer->notice);
    log_line("%s", viewer->notice);
    viewer->notice_time = seconds_now();
    viewer->version++;
    shot_finish(&viewer->photo);
}

static void photo_drawn(Shot *shot) {
    Server *server = CONTAINER(shot, Server, viewer.photo);
    server->viewer.saving = (Job){write_photo, photo_saved};
    if (shot->image.pixels && net_work(server->net, &server->viewer.saving))
        return;
    log_limited("cannot save a screenshot, as memory is short");
    shot_finish(shot);
}

static void toggle_pause(Server *server) {
    Viewer *viewer = &server->viewer;
    Player *player = server->player;
    double rate = player ? player->rate : server->scene.stage.clock.rate;
    if (rate != 0)
        viewer->resume_rate = rate;
    else if (player && player->moment == player->duration)
        player_seek_time(player, 0, &(Error){0});
    server_set_rate(server, rate != 0 ? 0 : viewer->resume_rate != 0 ? viewer->resume_rate : 1);
}

static void step_by(Player *player, int steps, Error *error) {
    double last = (double)player->scene->stage.steps - 1;
    // Between two marks, a step back goes to the one just passed.
    bool between = last >= 0 && player->moment > player->steps.items[(size_t)last].moment;
    double goal = last + steps + (steps < 0 && between);
    if (!player->steps.count)
        player_seek_time(player, player->moment + steps * player->duration / 100, error);
    else if (goal < 0 || goal >= (double)player->steps.count)
        player_seek_time(player, goal < 0 ? 0 : player->duration, error);
    else
        player_seek_step(player, goal, error);
}

static void playback_key(Server *server, Text key) {
    Player *player = server->player;
    Error error = {0};
    if (text_is(key, "left") || text_is(key, "right")) {
        if (player->rate != 0)
            toggle_pause(server);
        step_by(player, text_is(key, "left") ? -1 : 1, &error);
    } else if (text_is(key, "home") || text_is(key, "end")) {
        player_seek_time(player, text_is(key, "home") ? 0 : player->duration, &error);
    } else if (text_is(key, "up") || text_is(key, "down")) {
        double *rate = player->rate != 0 ? &player->rate : &server->viewer.resume_rate;
        double speed = (*rate != 0 ? fabs(*rate) : 1) * (text_is(key, "up") ? 2 : 0.5);
        *rate = copysign(CLAMP(speed, 1.0 / 1024, 1024), *rate);
        server->viewer.version++;
    }
    if (error.code)
        log_limited("cannot seek: %s", error.message);
}

static void announce_key(Server *server, const Input *input) {
    const char *const *names = METHODS[METHOD_INPUT].keys[INPUT_MODIFIERS].choices;
    Writer event = {0};
    write_map(&event, 2);
    write_string(write_key(&event, "key"), input->key);
    write_array(write_key(&event, "modifiers"), (size_t)__builtin_popcount(input->modifiers));
    for (int i = 0; names[i]; i++)
        if (input->modifiers >> i & 1)
            write_string(&event, names[i]);
    events_broadcast(server, EVENT_KEY, &event);
}

void viewer_key(Server *server, const Input *input, bool from_window) {
    Viewer *viewer = &server->viewer;
    Text key = text_of(input->key);
    announce_key(server, input);
    if (server->events >> EVENT_KEY & 1 && !(input->modifiers & MODIFIER_CTRL))
        return; // plain keys are the client's
    Camera camera = server_camera(server, input->width, input->height);
    if (text_is(key, "f")) {
        scene_fit(&server->scene, &camera, input->width, input->height);
        server_set_camera(server, &camera);
    } else if (key.size == 1 && strchr("xyz", *key.data) && !camera.has_rect) {
        camera_look_along(&camera, *key.data - 'x');
        server_set_camera(server, &camera);
    } else if (text_is(key, "space")) {
        toggle_pause(server);
    } else if (text_is(key, "h") || text_is(key, "?") || (text_is(key, "escape") && viewer->help)) {
        viewer->help = !viewer->help;
        viewer->version++;
    } else if (text_is(key, "s") && from_window && !viewer->photo.done) { // no call may make a file
        viewer->photo = (Shot){.supersample = 2, .done = photo_drawn};
        display_request(&server->display, &viewer->photo);
    } else if (text_is(key, "f11") && from_window) {
        window_toggle_full_screen(server->display.window);
    } else if (server->player) {
        playback_key(server, key);
    }
}
