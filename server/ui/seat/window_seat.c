#include "server/ui/seat/window_seat.h"

#include "base/log.h"
#include "server/ui/seat/overlay_build.h"
#include "server/ui/seat/run_actions.h"

static void save(void *context) {
    Display *display = context;
    saved_screenshot_take(&display->saved_screenshot, display->seat);
}

static void toggle_full_screen(void *context) {
    window_toggle_full_screen(((Display *)context)->window);
}

bool display_open(Display *display, ViewerRegistry *registry, Error *error) {
    const Scene *scene = &registry->live->scene;
    display->actions = (WindowActions){save, toggle_full_screen, display};
    display->density = 1;
    display->seat = seat_create(registry, NULL, &display->actions);
    if (!display->seat)
        return NO_MEMORY(error);
    display->window = window_open(scene->width, scene->height, net_wake, registry->net, error);
    registry->has_window = display->window;
    if (display->window)
        people_join(&registry->live->people, &display->seat->person);
    return display->window;
}

void display_finish(Display *display) {
    if (display->window)
        window_close(display->window);
    job_clear(&display->render.job);
    job_clear(&display->saved_screenshot.render.job);
    if (display->seat)
        people_leave(&display->seat->registry->live->people, &display->seat->person);
    mem_release(display->seat);
}

bool display_take_input(Display *display) {
    Seat *seat = display->seat;
    LiveScene *live = seat->registry->live;
    WindowState state = window_state(display->window);
    int width = MIN(state.width, LIMIT_SIDE), height = MIN(state.height, LIMIT_SIDE);
    if (width != live->scene.width || height != live->scene.height ||
        state.density != display->density) {
        live->scene.width = width;
        live->scene.height = height;
        display->density = state.density;
        live->version++;
    }
    for (Input input; !seat->busy && window_next_input(display->window, &input);)
        seat_input(seat, &input, NULL, NULL, NULL);
    return !state.closed;
}

static void show(RenderRequest *render) {
    Display *display = render->context;
    Seat *seat = display->seat;
    RenderJob *job = &render->job;
    if (job->drawn) {
        char title[256];
        seat->registry->hud_stats.frames += display->due == DUE_CHANGE;
        title_build(seat->registry, &job->stats, title, sizeof title);
        window_show(display->window, &job->image, job->shared_texture, title);
        seat_present(seat, &render->presented);
    } else if (!render->abandoned) {
        log_limited("a frame was left out, as memory is short");
        seat->last.version = seat_version(seat);
    }
    if (!render->abandoned)
        pacer_shown(&display->pacer, display->due, job->drawn && job->stats.sampled,
                    job->stats.seconds, seconds_now());
    display->due = DUE_NOTHING;
    job_clear(job);
}

double display_poll(Display *display) {
    Seat *seat = display->seat;
    const HudStats *hud_stats = &seat->registry->hud_stats;
    WindowState state = window_state(display->window);
    saved_screenshot_poll(&display->saved_screenshot);
    // A finer picture of what has since changed is of no use.
    if (display->due && (state.hidden || (display->due == DUE_SMOOTH && seat_is_stale(seat))))
        render_request_cancel(&display->render);
    else if (display->due)
        render_request_poll(&display->render);
    if (display->due || !state.ready || state.hidden)
        return INFINITY;
    double wait;
    display->due = pacer_next(&display->pacer, seat_is_stale(seat),
                              display->shown_figures != hud_stats->version, seconds_now(), &wait);
    if (!display->due)
        return wait;
    display->shown_figures = hud_stats->version;
    display->render = (RenderRequest){
        .seat = seat,
        .viewport = {.pixel_ratio = display->density, .overlay = OVERLAY_LEVEL_CONTROLS},
        .job = {.drawing = {.supersample = display->due == DUE_SMOOTH ? 2 : 1, .live = true},
                .destination = TO_WINDOW},
        .notice = display->saved_screenshot.notice,
        .done = show,
        .context = display};
    render_request_submit(&display->render);
    return INFINITY;
}

void display_stop(Display *display) {
    if (display->due)
        render_request_cancel(&display->render);
    saved_screenshot_cancel(&display->saved_screenshot);
    if (display->seat)
        display->seat->left = true;
}
