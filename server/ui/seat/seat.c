#include "server/ui/seat/seat.h"

static void seat_finish(void *block) {
    Seat *seat = block;
    viewport_finish(&seat->person.viewport);
    object_release(seat->hover.hit.object);
    object_release(seat->grabbed.object);
    shown_frame_set(&seat->showing, NULL);
    shown_frame_set(&seat->polled, NULL);
    shown_frame_set(&seat->pressed_on, NULL);
    shown_frame_set(&seat->target, NULL);
    shown_frame_set(&seat->hover.moved_on, NULL);
    mem_release(seat->unseen);
}

Seat *seat_create(ViewerRegistry *registry, Subscriber *subscriber, const WindowActions *window) {
    Seat *seat = mem_object(sizeof *seat, seat_finish);
    if (seat) {
        seat->registry = registry;
        seat->subscriber = subscriber;
        seat->window = window;
    }
    return seat;
}
