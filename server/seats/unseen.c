#include "server/seats/unseen.h"

// Enough for the pictures that are on their way when someone begins to listen.
enum { HELD_UNHEARD = 3 };

static void unseen_finish(void *history) {
    history_finish(history);
}

bool seat_has_seen(Seat *seat, uint64_t number) {
    if (!seat->unseen) {
        seat->unseen = mem_object(sizeof *seat->unseen, unseen_finish);
        if (!seat->unseen)
            return false;
        seat->unseen->lasting = true;
        seat_activate(seat);
    }
    history_drop_before(seat->unseen, number);
    return true;
}

void unseen_poll(Seat *seat) {
    const Events *events = seat->hall->world->events;
    History *recent = &seat->hall->history;
    bool heard = events_heard(events, EVENT_CLICK) || events_heard(events, EVENT_DRAG) ||
                 events_heard(events, EVENT_SELECT) || events_heard(events, EVENT_HOVER);
    if (!seat->window && seat->polled.number != seat->showing.number) {
        if (seat->unseen)
            history_add(seat->unseen, &seat->showing);
        else if (heard && seat->polled.frame) // it is on show until the new one arrives
            history_add(recent, &seat->polled);
        showing_set(&seat->polled, &seat->showing);
    }
    if (seat->unseen) {
        history_keep_last(seat->unseen, heard ? MOST_REMEMBERED : HELD_UNHEARD);
        history_expire(seat->unseen);
    }
}

const Showing *seat_find_picture(Seat *seat, uint64_t number) {
    static const Showing LOST = {.lost = true};
    if (!seat->unseen)
        return history_find(&seat->hall->history, number);
    if (seat->showing.frame && seat->showing.number == number)
        return &seat->showing;
    const Showing *held = history_find(seat->unseen, number);
    return held ? held : &LOST;
}
