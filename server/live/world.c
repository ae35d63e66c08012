#include "server/live/world.h"

#include "base/log.h"
#include "base/platform/file.h"
#include "renderer/model/instant.h"
#include "server/frames/pacer.h"

#include <errno.h>

#define MOTION_RECORD_SECONDS 1.0

static void announce_ending(void *events, Text id) {
    Writer payload = {.vital = true};
    write_map(&payload, 1);
    write_text(write_key(&payload, "id"), id);
    events_send(events, EVENT_ANIMATION_END, &payload);
}

static void report_endings(void *context) {
    World *world = context;
    if (events_heard(world->events, EVENT_ANIMATION_END))
        scene_report_endings(&world->scene, announce_ending, world->events);
}

void world_init(World *world, Events *events, int width, int height, bool for_playback) {
    *world = (World){.events = events};
    list_init(&world->offers);
    scene_init(&world->scene, width, height, for_playback ? 0 : seconds_now());
    world->scene.on_clock = for_playback ? NULL : report_endings;
    world->scene.context = world;
}

bool world_open_player(World *world, const char *path, bool sized, Error *error) {
    FILE *file = file_open(path);
    if (!file)
        return INVALID(error, "%s", strerror(errno));
    Player *player = world->player = mem_zalloc(sizeof(Player));
    if (!player) {
        fclose(file);
        return NO_MEMORY(error);
    }
    if (!player_init(player, file, error))
        return false;
    if (!sized) {
        world->scene.width = (int)player->reader.header.width;
        world->scene.height = (int)player->reader.header.height;
    }
    if (!player_load(player, &world->scene, error))
        return false;
    if (error->code)
        log_line("warning: the recording plays only up to %.2f s and %zu step%s, as %s",
                 player->duration, player->steps.count, player->steps.count == 1 ? "" : "s",
                 error->message);
    *error = (Error){0};
    return true;
}

// When to see whether the scene has moved on since the latest record.
static double motion_record_due(const World *world) {
    const Recorder *recorder = world->recorder;
    return recorder && !recorder_failure(recorder) && recorder_queued(recorder) != world->still_at
               ? recorder_last_wall(recorder) + MOTION_RECORD_SECONDS
               : INFINITY;
}

static bool is_animated(Scene *scene, double time) {
    LIST_EACH(link, &scene->nodes) {
        Instant now;
        instant_init(&now, node_object(CONTAINER(link, Node, order)), time);
        if (instant_animated(&now))
            return true;
    }
    return false;
}

// A replay ends at the last record, so motion that outlasts the calls needs records of its own.
static void record_motion(World *world) {
    Scene *scene = &world->scene;
    double rate = scene->stage.clock.rate;
    double since = scene->wall - recorder_last_wall(world->recorder);
    if (rate != 0 && is_animated(scene, scene->time - rate * since))
        recorder_add_rate(world->recorder, scene);
    else
        world->still_at = recorder_queued(world->recorder);
}

bool world_close_recording(World *world) {
    if (isfinite(motion_record_due(world))) {
        scene_tick(&world->scene, seconds_now());
        record_motion(world);
    }
    bool whole = !world->recorder || recorder_close(world->recorder);
    world->recorder = NULL;
    return whole;
}

void world_finish(World *world) {
    if (world->player)
        player_finish(world->player);
    mem_release(world->player);
    scene_finish(&world->scene);
}

void world_tick(World *world) {
    Error error = {0};
    if (!world->player)
        scene_tick(&world->scene, seconds_now());
    else if (!player_advance(world->player, seconds_now(), &error))
        log_limited("playback has paused: %s", error.message);
    if (world->scene.wall >= motion_record_due(world))
        record_motion(world);
    report_endings(world);
}

double world_wait(const World *world) {
    const Scene *scene = &world->scene;
    double wait = INFINITY, rate = scene->stage.clock.rate;
    if (events_heard(world->events, EVENT_ANIMATION_END) && world_running(world) && rate > 0)
        wait = (scene->next_ending - scene->time) / rate;
    wait = fmin(wait, fmax(motion_record_due(world) - scene->wall, 0));
    if (world_seeking(world))
        return 0;
    return world->player && world->player->rate != 0 ? fmin(wait, FRAME_SECONDS) : wait;
}

void world_will_be_heard(World *world) {
    // What happened unheard is past.
    scene_report_endings(&world->scene, announce_ending, world->events);
    if (!events_heard(world->events, EVENT_CAMERA))
        world->viewpoint.announced = world->scene.stage.camera;
}

void world_set_rate(World *world, double rate) {
    world->version++;
    if (world->player) {
        world->player->rate = rate;
        return;
    }
    scene_set_clock(&world->scene, world->scene.time, rate);
    if (world->recorder)
        recorder_add_rate(world->recorder, &world->scene);
}

static void write_change(Writer *writer, const Control *control) {
    write_map(writer, 2);
    write_text(write_key(writer, "id"), control->id);
    write_control_value(write_key(writer, "value"), control);
}

static void record_change(World *world, const Control *control) {
    Writer message = {.vital = true};
    write_notification_head(&message, METHODS[METHOD_CONTROL].name);
    write_change(&message, control);
    if (!message.failed)
        recorder_add_call(world->recorder, (Moment){world->scene.wall, world->scene.time},
                          &(Call){.method = METHOD_CONTROL}, writer_piece(&message, 0), NULL);
    writer_finish(&message);
}

bool world_set_control(World *world, Control control, Error *error) {
    const Text **controls = &world->scene.stage.controls;
    Control old;
    if (world->player)
        return FAIL(error, ERROR_UNSUPPORTED, "id: control \"%s\" is part of a recording",
                    text_show(control.id).text);
    controls_find(*controls, control.id, &old);
    if (control.type == CONTROL_SLIDER)
        control.value = slider_snap(&control, control.value);
    else if (control.type == CONTROL_BUTTON)
        control.value = old.value + 1;
    const Text *borrowed = mem_retain(*controls); // `control` points into it
    bool before = mem_overdraft(true);            // the new block is no larger
    bool ok = controls_set(controls, control.id, &control) || NO_MEMORY(error);
    mem_overdraft(before);
    if (ok) {
        Writer payload = {.vital = true};
        write_change(&payload, &control);
        events_send_surely(world->events, EVENT_CONTROL, control.id, &payload);
        world->version++;
    }
    if (ok && world->recorder)
        record_change(world, &control);
    mem_release(borrowed);
    return ok;
}
