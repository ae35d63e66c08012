#include "server/live/live_scene.h"

#include "base/log.h"
#include "renderer/model/animation.h"
#include "server/methods/encoder/call_writer.h"
#include "server/render_queue/frame_pacing.h"
#include "server/scene/animation_ends.h"

#define MOTION_RECORD_SECONDS 1.0

static void send_ending(void *events, Text id) {
    MsgpackWriter payload = {.over_budget = true};
    write_map(&payload, 1);
    write_text(write_key(&payload, "id"), id);
    events_send(events, EVENT_ANIMATION_END, &payload);
}

static void report_endings(void *context) {
    LiveScene *live = context;
    if (events_have_subscriber(live->events, EVENT_ANIMATION_END))
        scene_report_endings(&live->scene, send_ending, live->events);
}

static void keep_step(void *context) {
    LiveScene *live = context;
    history_add(&live->history, &live->scene);
    live->version += live->history.limit > 0; // a timeline grows
}

void live_init(LiveScene *live, Events *events, int width, int height, bool for_playback) {
    *live = (LiveScene){.events = events};
    list_init(&live->client_timelines);
    participants_init(&live->participants);
    auto_camera_init(&live->auto_camera);
    scene_init(&live->scene, width, height, for_playback ? 0 : seconds_now());
    live->scene.on_clock = for_playback ? NULL : report_endings;
    live->scene.on_step = for_playback ? NULL : keep_step;
    history_init(&live->history);
    live->scene.context = live;
}

bool live_open_player(LiveScene *live, FILE *file, bool sized, Error *error) {
    Player *player = live->player = mem_zalloc(sizeof(Player));
    if (!player) {
        fclose(file);
        return NO_MEMORY(error);
    }
    if (!player_init(player, file, error))
        return false;
    if (!sized) {
        live->scene.width = (int)player->reader.header.width;
        live->scene.height = (int)player->reader.header.height;
    }
    return player_load(player, &live->scene, error);
}

// When to see whether the scene has moved on since the latest record.
static double motion_record_due(const LiveScene *live) {
    const Recorder *recorder = live->recorder;
    return recorder && !recorder_failure(recorder) && recorder_queued(recorder) != live->still_at
               ? recorder_last_wall(recorder) + MOTION_RECORD_SECONDS
               : INFINITY;
}

static bool is_animated(Scene *scene, double time) {
    LIST_EACH(link, &scene->nodes) {
        AnimatedObject now;
        animated_init(&now, node_object(CONTAINER(link, Node, order)), time);
        if (is_animating(&now))
            return true;
    }
    return false;
}

// A replay ends at the last record, so motion that outlasts the calls needs records of its own.
static void record_motion(LiveScene *live) {
    Scene *scene = &live->scene;
    double rate = scene->settings.clock.rate;
    double since = scene->wall - recorder_last_wall(live->recorder);
    if (rate != 0 && is_animated(scene, scene->time - rate * since))
        recorder_add_rate(live->recorder, scene);
    else
        live->still_at = recorder_queued(live->recorder);
}

bool live_close_recording(LiveScene *live) {
    if (isfinite(motion_record_due(live))) {
        scene_tick(&live->scene, seconds_now());
        record_motion(live);
    }
    bool whole = !live->recorder || recorder_close(live->recorder);
    live->recorder = NULL;
    return whole;
}

void live_finish(LiveScene *live) {
    if (live->player)
        player_finish(live->player);
    mem_release(live->player);
    history_finish(&live->history);
    scene_finish(&live->scene);
}

void live_tick(LiveScene *live) {
    Error error = {0};
    if (!live->player)
        scene_tick(&live->scene, seconds_now());
    else if (!player_advance(live->player, seconds_now(), &error))
        log_limited("playback has paused: %s", error.message);
    if (live->recorder)
        auto_camera_refit_if_due(live);
    if (live->scene.wall >= motion_record_due(live))
        record_motion(live);
    report_endings(live);
}

double live_wait(const LiveScene *live) {
    const Scene *scene = &live->scene;
    double wait = INFINITY, rate = scene->settings.clock.rate;
    if (events_have_subscriber(live->events, EVENT_ANIMATION_END) && live_running(live) && rate > 0)
        wait = (scene_next_ending(scene) - scene->time) / rate;
    if (live->recorder)
        wait =
            fmin(wait, fmax(fmin(motion_record_due(live), live->auto_camera.due) - scene->wall, 0));
    if (live_seeking(live))
        return 0;
    return live->player && live->player->rate != 0 ? fmin(wait, FRAME_SECONDS) : wait;
}

void live_before_subscribe(LiveScene *live) {
    // What ended with no subscriber is not reported later.
    scene_report_endings(&live->scene, send_ending, live->events);
    if (!events_have_subscriber(live->events, EVENT_CAMERA))
        live->announced = live->scene.settings.camera;
}

void live_set_rate(LiveScene *live, double rate) {
    live->version++;
    if (live->player) {
        live->player->rate = rate;
        return;
    }
    scene_set_clock(&live->scene, live->scene.time, rate);
    auto_camera_start_timer(live);
    if (live->recorder)
        recorder_add_rate(live->recorder, &live->scene);
}

static void write_change(MsgpackWriter *writer, const Control *control) {
    write_map(writer, 2);
    write_text(write_key(writer, "id"), control->id);
    write_control_value(write_key(writer, "value"), control);
}

// A change that came from no call. It finishes the message.
static void record_message(LiveScene *live, MsgpackWriter *message) {
    const Call accepted = {.method = METHOD_CONTROL}; // any that always has an effect
    if (!message->failed)
        recorder_add_call(live->recorder, (Timestamp){live->scene.wall, live->scene.time, 0},
                          &accepted, writer_piece(message, 0), NULL);
    writer_finish(message);
}

// A replay must give later steps, and so their values, the same numbers.
void live_skip_steps(LiveScene *live, uint64_t count) {
    if (count <= live->scene.settings.steps)
        return;
    live->scene.settings.steps = count;
    if (!live->recorder)
        return;
    MsgpackWriter message = {.over_budget = true};
    write_int(map_add(call_open(&message, METHOD_CLOCK), CLOCK_LEAST_STEP), (int64_t)count);
    record_message(live, &message);
}

bool live_set_control(LiveScene *live, Control control, Error *error) {
    const Text **controls = &live->scene.settings.controls;
    Control old;
    if (live->player)
        return FAIL(error, ERROR_UNSUPPORTED, "id: control \"%s\" is part of a recording",
                    text_show(control.id).text);
    controls_find(*controls, control.id, &old);
    if (control.type == CONTROL_SLIDER)
        control.value = slider_snap(&control, control.value);
    else if (control.type == CONTROL_BUTTON)
        control.value = old.value + 1;
    const Text *borrowed = mem_retain(*controls); // `control` points into it
    bool before = mem_allow_over_budget(true);    // the new block is no larger
    bool ok = controls_set(controls, control.id, &control) || NO_MEMORY(error);
    mem_allow_over_budget(before);
    if (ok) {
        MsgpackWriter payload = {.over_budget = true};
        write_change(&payload, &control);
        events_send_reliably(live->events, EVENT_CONTROL, control.id, &payload);
        live->version++;
    }
    if (ok && live->recorder) {
        MsgpackWriter message = {.over_budget = true};
        write_notification_head(&message, METHODS[METHOD_CONTROL].name);
        write_change(&message, &control);
        record_message(live, &message);
    }
    mem_release(borrowed);
    return ok;
}
