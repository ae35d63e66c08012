// Keeps track of the sprite under a user's pointer.
#include "server/ui/seat/pointer_pick.h"

#include "base/platform/clock.h"
#include "server/live/hit_encoding.h"

// Under a resting pointer a changing scene is searched this often.
#define SEARCH_SECONDS 0.25

static void set_hit(Seat *seat, const Hit *hit, bool moved) {
    Hover *hover = &seat->hover;
    bool same = hit->object.sprites == hover->hit.object.sprites && hit->index == hover->hit.index;
    bool redraw = !same || (moved && hit->object.sprites);
    seat->ui.version += redraw;
    hover->version += redraw; // its own change is no reason to search again
    Object before = hover->hit.object;
    hover->hit = *hit;
    object_retain(hit->object);
    object_release(before);
}

static void run_pick(Job *job) {
    Hover *hover = CONTAINER(job, Hover, job);
    const Input *at = &hover->searching;
    // The picture need not have the size that the input's pixels are of.
    double across = (double)hover->frame->width / at->width;
    double down = (double)hover->frame->height / at->height;
    frame_pick(hover->frame, at->x * across, at->y * down, &CONTAINER(hover, Seat, hover)->left,
               &hover->found);
}

static void on_pick_done(Job *job) {
    Seat *seat = CONTAINER(job, Seat, hover.job);
    Hover *hover = &seat->hover;
    Events *events = seat->registry->live->events;
    hover->at = hover->searching;
    set_hit(seat, &hover->found, hover->sends_event);
    if (hover->sends_event && seat_reports(seat, EVENT_HOVER)) {
        MsgpackWriter payload = {.over_budget = true};
        write_map(&payload, 3);
        write_number(write_key(&payload, "x"), hover->at.x);
        write_number(write_key(&payload, "y"), hover->at.y);
        write_hit(write_key(&payload, "hit"), &hover->hit);
        events_post(events, EVENT_HOVER, &payload);
    }
    mem_release(hover->frame);
    hover->frame = NULL;
    mem_release(seat);
}

double hover_poll(Seat *seat) {
    Hover *hover = &seat->hover;
    const Input *pointer = &seat->ui.pointer;
    if (hover->frame)
        return INFINITY;
    if (!seat->ui.pointing) {
        set_hit(seat, &(Hit){0}, false);
        return INFINITY;
    }
    bool stale = hover->version != seat_version(seat) ||
                 (seat->last.animated && live_running(seat->registry->live));
    // A search would take a core from the drawing while the wheel turns.
    double wait =
        fmax(hover->next_time, seat_camera_motion(seat)->moved_at + SEARCH_SECONDS) - seconds_now();
    if (!hover->moved && (!stale || wait > 0))
        return stale ? wait : INFINITY;
    const Frame *named = hover->moved_on.frame;
    Viewport viewport =
        viewport_resized(&seat->participant.viewport, pointer->width, pointer->height);
    hover->frame = named ? mem_retain(named)
                         : viewport_snapshot(&viewport, seat_scene(seat), NULL,
                                             (double[]){pointer->x, pointer->y}, NULL);
    hover->searching = *pointer;
    hover->sends_event = hover->moved && !hover->moved_on.lost;
    hover->moved = false;
    hover->version = named ? 0 : seat_version(seat); // the tip then catches up with the scene
    presented_frame_set(&hover->moved_on, NULL);
    hover->next_time = seconds_now() + SEARCH_SECONDS;
    hover->job = (Job){.run = run_pick, .done = on_pick_done};
    if (!hover->frame)
        return INFINITY;
    mem_retain(seat);
    if (frame_rows(hover->frame) <= BLOCK_ROWS || !net_work(seat->registry->net, &hover->job)) {
        run_pick(&hover->job);
        on_pick_done(&hover->job);
    }
    return INFINITY;
}
