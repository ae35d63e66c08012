#include "server/ui/seat/change_notify.h"

#include "base/platform/clock.h"
#include "server/render_queue/frame_pacing.h"
#include "server/ui/seat/panel_state.h"

#define PANEL_SECONDS (1.0 / 30)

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
