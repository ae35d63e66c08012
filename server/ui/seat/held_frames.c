#include "server/ui/seat/held_frames.h"

// Enough for the pictures that are on their way when someone begins to listen.
enum { HELD_UNHEARD = 3 };

static void unseen_finish(void *history) {
    recent_frames_finish(history);
}

bool seat_has_seen(Seat *seat, uint64_t number) {
    if (!seat->unseen) {
        seat->unseen = mem_object(sizeof *seat->unseen, unseen_finish);
        if (!seat->unseen)
            return false;
        seat->unseen->lasting = true;
        seat_activate(seat);
    }
    recent_frames_drop_before(seat->unseen, number);
    return true;
}

void unseen_poll(Seat *seat) {
    const Events *events = seat->registry->live->events;
    RecentFrames *recent = &seat->registry->history;
    bool heard = events_heard(events, EVENT_CLICK) || events_heard(events, EVENT_DRAG) ||
                 events_heard(events, EVENT_SELECT) || events_heard(events, EVENT_HOVER);
    if (!seat->window && seat->polled.number != seat->showing.number) {
        if (seat->unseen)
            recent_frames_add(seat->unseen, &seat->showing);
        else if (heard && seat->polled.frame) // it is on show until the new one arrives
            recent_frames_add(recent, &seat->polled);
        shown_frame_set(&seat->polled, &seat->showing);
    }
    if (seat->unseen) {
        recent_frames_keep_last(seat->unseen, heard ? MOST_REMEMBERED : HELD_UNHEARD);
        recent_frames_expire(seat->unseen);
    }
}

const ShownFrame *seat_find_picture(Seat *seat, uint64_t number) {
    static const ShownFrame LOST = {.lost = true};
    if (!seat->unseen)
        return recent_frames_find(&seat->registry->history, number);
    if (seat->showing.frame && seat->showing.number == number)
        return &seat->showing;
    const ShownFrame *held = recent_frames_find(seat->unseen, number);
    return held ? held : &LOST;
}
