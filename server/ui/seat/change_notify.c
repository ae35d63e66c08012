#include "server/ui/seat/change_notify.h"

#include "base/platform/clock.h"
#include "server/live/hit_encoding.h"
#include "server/live/timeline.h"
#include "server/render_queue/frame_pacing.h"
#include "server/ui/input/panel_layout.h"

#define PANEL_SECONDS (1.0 / 30)

static const char *const ROLE_NAMES[] = {
    [ROLE_LEADER] = "leader", [ROLE_FOLLOWER] = "follower", [ROLE_FREE] = "free"};

static void write_number_if(MsgpackWriter *writer, bool present, double number) {
    if (present)
        write_number(writer, number);
    else
        write_nil(writer);
}

static void write_text_if(MsgpackWriter *writer, const Text *text) {
    if (text)
        write_text(writer, *text);
    else
        write_nil(writer);
}

static void write_control(MsgpackWriter *writer, const Control *control) {
    bool slider = control->type == CONTROL_SLIDER, choice = control->type == CONTROL_CHOICE;
    write_map(writer, 4 + 3 * slider + choice);
    write_text(write_key(writer, "id"), control->id);
    write_string(write_key(writer, "type"),
                 METHODS[METHOD_CONTROL].keys[CONTROL_TYPE].choices[control->type]);
    write_text(write_key(writer, "label"), control->label);
    write_control_value(write_key(writer, "value"), control);
    if (slider) {
        write_number(write_key(writer, "min"), control->min);
        write_number(write_key(writer, "max"), control->max);
        write_number_if(write_key(writer, "step"), control->step > 0, control->step);
    }
    if (choice)
        write_array(write_key(writer, "options"), (size_t)control->option_count);
    for (Text rest = control->options; rest.size;)
        write_text(writer, options_take(&rest));
}

static void write_timeline(MsgpackWriter *writer, const Timeline *timeline, const Text *label) {
    bool recorded = timeline->kind == TIMELINE_IS_RECORDED;
    if (timeline->kind == TIMELINE_IS_ABSENT) {
        write_nil(writer);
        return;
    }
    const bool of_history = timeline->kind == TIMELINE_IS_HISTORY;
    write_map(writer, 6 + 2 * of_history);
    if (of_history) {
        write_int(write_key(writer, "first"), (int64_t)timeline->first);
        write_bool(write_key(writer, "live"), timeline->present);
    }
    write_int(write_key(writer, "steps"), (int64_t)timeline->steps);
    write_step(write_key(writer, "step"), (uint64_t)(timeline->step + 1));
    write_number_if(write_key(writer, "rate"), timeline->rate != 0, timeline->rate);
    write_number_if(write_key(writer, "time"), recorded, timeline->time);
    write_number_if(write_key(writer, "duration"), recorded, timeline->duration);
    write_text_if(write_key(writer, "label"), label);
}

static void write_objects(MsgpackWriter *writer, const Scene *scene, const Viewport *viewport) {
    size_t count = MIN(scene->node_ids.count, MAX_LISTED_OBJECTS);
    write_array(writer, count);
    for (const ListNode *link = scene->nodes.next; count--; link = link->next) {
        Text id = *CONTAINER(link, Node, order)->sprites->id;
        write_map(writer, 2);
        write_text(write_key(writer, "id"), id);
        write_bool(write_key(writer, "hidden"), viewport_hides(viewport, id));
    }
}

void write_panel(MsgpackWriter *writer, const Seat *seat) {
    const LiveScene *live = seat->registry->live;
    const SceneSettings *settings = &live->scene.settings;
    Timeline timeline = seat_timeline(seat);
    Control control;
    write_map(writer, 9);
    write_array(write_key(writer, "controls"), controls_count(settings->controls));
    for (size_t offset = 0; controls_next(settings->controls, &offset, &control);)
        write_control(writer, &control);
    write_timeline(write_key(writer, "timeline"), &timeline, seat_scene(seat)->settings.step_label);
    write_bool(write_key(writer, "playing"), timeline.playing);
    write_objects(write_key(writer, "objects"), seat_scene(seat), &seat->participant.viewport);
    write_text_if(write_key(writer, "title"), settings->view_settings.title);
    write_bool(write_key(writer, "navigation"), settings->view_settings.navigation);
    write_bool(write_key(writer, "keys_taken"), events_have_subscriber(live->events, EVENT_KEY));
    write_int(write_key(writer, "people"), (int64_t)live->participants.count);
    write_string(write_key(writer, "role"),
                 ROLE_NAMES[participant_role(&live->participants, &seat->participant)]);
}

void notify_subscribed(Seat *seat, unsigned before) {
    unsigned kept = before & seat->subscriber->events;
    if (!(kept >> EVENT_CHANGED & 1)) {
        seat->last.version = 0;
        seat->change_notified = false;
        presented_frame_set(&seat->on_screen, NULL);
    }
    if (!(kept >> EVENT_PANEL & 1))
        seat->panel.hash = seat->panel.version = 0;
    if (subscribes(seat->subscriber, EVENT_CHANGED) || subscribes(seat->subscriber, EVENT_PANEL))
        seat_activate(seat);
}

static double poll_changed(Seat *seat) {
    if (seat->change_notified ||
        seat->rendering) // that picture will show it, or be stale in its turn
        return INFINITY;
    double until_rest = seat_camera_motion(seat)->moved_at + REST_SECONDS - seconds_now();
    if (!seat_is_stale(seat) && (!seat->last.sampled || until_rest > 0))
        return seat->last.sampled ? until_rest : INFINITY;
    MsgpackWriter *output = event_begin(seat->subscriber, EVENT_CHANGED);
    if (output)
        write_map(output, 0);
    seat->change_notified = output;
    return INFINITY;
}

static double poll_panel(Seat *seat, bool at_once) {
    if (!subscribes(seat->subscriber, EVENT_PANEL) || seat->panel.version == seat_version(seat))
        return INFINITY;
    if (!at_once &&
        (seconds_now() < seat->panel.next_time || connection_queued(seat->subscriber->connection)))
        return PANEL_SECONDS;
    MsgpackWriter panel = {0};
    write_panel(&panel, seat);
    uint64_t hash = hash_bytes(0, panel.bytes.items, panel.bytes.count);
    MsgpackWriter *output = panel.failed || hash == seat->panel.hash
                                ? NULL
                                : event_begin(seat->subscriber, EVENT_PANEL);
    if (output) {
        write_writer(output, &panel);
        seat->panel.hash = hash;
    }
    if (hash == seat->panel.hash)
        seat->panel.version = seat_version(seat);
    seat->panel.next_time = seconds_now() + PANEL_SECONDS;
    writer_finish(&panel);
    return INFINITY;
}

double notify_poll(Seat *seat, bool at_once) {
    return seat->subscriber ? fmin(poll_changed(seat), poll_panel(seat, at_once)) : INFINITY;
}
