#include "server/seats/seat.h"

static void seat_finish(void *block) {
    Seat *seat = block;
    viewer_finish(&seat->viewer);
    object_release(seat->hover.hit.object);
    object_release(seat->grabbed.object);
    showing_set(&seat->showing, NULL);
    showing_set(&seat->polled, NULL);
    showing_set(&seat->pressed_on, NULL);
    showing_set(&seat->target, NULL);
    showing_set(&seat->hover.moved_on, NULL);
    mem_release(seat->unseen);
}

Seat *seat_create(Hall *hall, Subscriber *subscriber, const WindowActions *window) {
    Seat *seat = mem_object(sizeof *seat, seat_finish);
    if (seat) {
        seat->hall = hall;
        seat->subscriber = subscriber;
        seat->window = window;
    }
    return seat;
}
