#include "server/ui/seat/seat.h"

#include "base/platform/clock.h"
#include "server/live/camera_moves.h"

// How many pictures a user may be behind and still aim at one, while no program listens. One who
// inspects draws outlines, which makes pictures faster than a busy browser shows them.
enum { FRAMES_IN_TRANSIT = 3, FRAMES_TO_INSPECT = 32 };

#define HISTORY_SECONDS 1

void seat_registry_init(SeatRegistry *registry, LiveScene *live, RenderQueue *render_queue,
                        Net *net) {
    registry->live = live;
    registry->render_queue = render_queue;
    registry->net = net;
    frame_history_init(&registry->history, HISTORY_SECONDS);
    list_init(&registry->seats);
}

void seat_registry_finish(SeatRegistry *registry) {
    frame_history_trim(&registry->history, 0);
    mem_release(registry->ranges.ranges);
    mem_release(registry->command);
}

static void seat_finish(void *block) {
    Seat *seat = block;
    mem_release(seat->participant.viewport.look);
    rewind_to_present(&seat->rewind);
    inspection_unmark(&seat->inspection);
    inspection_select(&seat->inspection, NULL, 0);
    mem_release(seat->legends);
    object_release(seat->hover.hit.object);
    object_release(seat->grabbed.object);
    presented_frame_set(&seat->on_screen, NULL);
    presented_frame_set(&seat->pressed_on, NULL);
    presented_frame_set(&seat->target, NULL);
    presented_frame_set(&seat->hover.moved_on, NULL);
    frame_history_trim(&seat->unacknowledged, 0);
}

Seat *seat_create(SeatRegistry *registry, Subscriber *subscriber, const WindowActions *window) {
    Seat *seat = mem_object(sizeof *seat, seat_finish);
    if (seat) {
        seat->registry = registry;
        seat->subscriber = subscriber;
        seat->window = window;
        frame_history_init(&seat->unacknowledged, INFINITY);
    }
    return seat;
}

Scene *seat_scene(const Seat *seat) {
    LiveScene *live = seat->registry->live;
    if (seat->rewind.past)
        past_scene_refresh(seat->rewind.past, &live->scene);
    return rewind_scene(&seat->rewind, live);
}

void seat_notify(Seat *seat, const char *notice) {
    PRINT(seat->notice, "%s", notice);
    seat->notice_time = seconds_now();
    seat->ui.version++;
}

void seat_refresh(Seat *seat) {
    Inspection *inspection = &seat->inspection;
    Viewport *viewport = &seat->participant.viewport;
    seat->participant.in_past = seat->rewind.past;
    inspection_update(inspection, seat_scene(seat));
    const Mark *last = inspection->tracks ? &inspection->marks[inspection->mark_count - 1] : NULL;
    viewport->aims = last && (last->sprites || viewport->aims);
    if (last && last->sprites)
        scale3(last->position, 1, viewport->aim);
}

void seat_track(Seat *seat, bool tracks) {
    if (seat->participant.viewport.aims && !tracks) {
        const Camera camera = seat_camera(seat);
        live_move_camera(seat->registry->live, &seat->participant, &camera);
    }
    seat->inspection.tracks = tracks && seat->inspection.mark_count;
    seat->ui.version++;
    seat_refresh(seat);
}

static bool picks_are_subscribed(const Seat *seat, bool or_hover) {
    const Events *events = seat->registry->live->events;
    return events_have_subscriber(events, EVENT_CLICK) ||
           events_have_subscriber(events, EVENT_DRAG) ||
           events_have_subscriber(events, EVENT_SELECT) ||
           (or_hover && events_have_subscriber(events, EVENT_HOVER));
}

static void set_on_screen(Seat *seat, const PresentedFrame *presented) {
    if (seat->acknowledges)
        frame_history_add(&seat->unacknowledged, presented);
    else if (!seat->window && seat->on_screen.frame && picks_are_subscribed(seat, true))
        frame_history_add(&seat->registry->history, &seat->on_screen); // until the new one arrives
    presented_frame_set(&seat->on_screen, presented);
}

void seat_present(Seat *seat, const PresentedFrame *presented) {
    PresentedFrame last = *presented;
    last.frame = NULL;
    // A picture without an overlay, such as one to save, leaves the controls where they were.
    if (last.overlay == OVERLAY_LEVEL_NONE || last.overlay == OVERLAY_LEVEL_FIGURE) {
        last.overlay = seat->last.overlay;
        last.height_in_points = seat->last.height_in_points;
    } else if (seat->window || subscribes(seat->subscriber, EVENT_CHANGED)) {
        set_on_screen(seat, presented);
    }
    seat->last = last;
    seat->change_notified = false;
    // Old frames hold old rows, so they are kept only while they may be of use.
    if (!seat->window && picks_are_subscribed(seat, false))
        frame_history_add(&seat->registry->history, presented);
}

void seat_acknowledge_frame(Seat *seat, uint64_t number) {
    seat->acknowledges = true;
    seat_activate(seat);
    frame_history_evict_before(&seat->unacknowledged, number);
}

void seat_expire_frames(Seat *seat) {
    if (!picks_are_subscribed(seat, true))
        frame_history_trim(&seat->unacknowledged,
                           seat_inspects(seat) ? FRAMES_TO_INSPECT : FRAMES_IN_TRANSIT);
    frame_history_expire(&seat->unacknowledged);
}

const PresentedFrame *seat_find_frame(Seat *seat, uint64_t number) {
    static const PresentedFrame LOST = {.lost = true};
    if (!seat->acknowledges)
        return frame_history_find(&seat->registry->history, number);
    if (seat->on_screen.frame && seat->on_screen.number == number)
        return &seat->on_screen;
    const PresentedFrame *kept = frame_history_find(&seat->unacknowledged, number);
    return kept ? kept : &LOST;
}
