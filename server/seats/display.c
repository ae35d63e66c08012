#include "server/seats/display.h"

#include "base/log.h"
#include "server/seats/act.h"

static void save(void *context) {
    Display *display = context;
    photo_take(&display->photo, display->seat);
}

static void toggle_full_screen(void *context) {
    window_toggle_full_screen(((Display *)context)->window);
}

bool display_open(Display *display, Hall *hall, Error *error) {
    const Scene *scene = &hall->world->scene;
    display->actions = (WindowActions){save, toggle_full_screen, display};
    display->density = 1;
    display->seat = seat_create(hall, NULL, &display->actions);
    if (!display->seat)
        return NO_MEMORY(error);
    display->window = window_open(scene->width, scene->height, net_wake, hall->net, error);
    hall->has_window = display->window;
    return display->window;
}

void display_finish(Display *display) {
    if (display->window)
        window_close(display->window);
    shot_clear(&display->picture.shot);
    shot_clear(&display->photo.picture.shot);
    mem_release(display->seat);
}

bool display_take_input(Display *display) {
    Seat *seat = display->seat;
    World *world = seat->hall->world;
    WindowState state = window_state(display->window);
    int width = MIN(state.width, LIMIT_SIDE), height = MIN(state.height, LIMIT_SIDE);
    if (width != world->scene.width || height != world->scene.height ||
        state.density != display->density) {
        world->scene.width = width;
        world->scene.height = height;
        display->density = state.density;
        world->version++;
    }
    for (Input input; !seat->busy && window_next_input(display->window, &input);)
        seat_input(seat, &input, NULL, NULL, NULL);
    return !state.closed;
}

static void show(Picture *picture) {
    Display *display = picture->order.context;
    Seat *seat = display->seat;
    Shot *shot = &picture->shot;
    if (shot->drawn) {
        char title[256];
        seat->hall->meter.frames += display->due == DUE_CHANGE;
        report_title(seat->hall, &shot->stats, title, sizeof title);
        window_show(display->window, &shot->image, shot->slide, title);
        picture_shown(picture);
    } else if (!picture->abandoned) {
        log_limited("a frame was left out, as memory is short");
        seat->seen.version = seat_version(seat);
    }
    if (!picture->abandoned)
        pacer_shown(&display->pacer, display->due, shot->drawn && shot->stats.sampled,
                    shot->stats.seconds, seconds_now());
    display->due = DUE_NOTHING;
    shot_clear(shot);
}

double display_poll(Display *display) {
    Seat *seat = display->seat;
    const Meter *meter = &seat->hall->meter;
    WindowState state = window_state(display->window);
    photo_poll(&display->photo);
    // A finer picture of what has since changed is of no use.
    if (display->due && (state.hidden || (display->due == DUE_SMOOTH && seat_is_stale(seat))))
        picture_cancel(&display->picture);
    else if (display->due)
        picture_poll(&display->picture);
    if (display->due || !state.ready || state.hidden)
        return INFINITY;
    double wait;
    display->due = pacer_next(&display->pacer, seat_is_stale(seat),
                              display->shown_figures != meter->version, seconds_now(), &wait);
    if (!display->due)
        return wait;
    display->shown_figures = meter->version;
    picture_request(&display->picture, seat,
                    &(PictureOrder){.supersample = display->due == DUE_SMOOTH ? 2 : 1,
                                    .scale = 1,
                                    .density = display->density,
                                    .dress = DRESS_CONTROLS,
                                    .destination = TO_WINDOW,
                                    .draft = true,
                                    .notice = display->photo.notice,
                                    .done = show,
                                    .context = display});
    return INFINITY;
}

void display_stop(Display *display) {
    if (display->due)
        picture_cancel(&display->picture);
    photo_cancel(&display->photo);
    if (display->seat)
        display->seat->left = true;
}
