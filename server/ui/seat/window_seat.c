#include "server/ui/seat/window_seat.h"

#include "base/log.h"
#include "server/ui/seat/overlay_build.h"
#include "server/ui/seat/run_actions.h"
#include "server/ui/seat/view_code.h"

#define NOTICE_SECONDS 4

static void copy_view(WindowSeat *window_seat, bool as_python) {
    Seat *seat = window_seat->seat;
    MsgpackWriter text = {0};
    (as_python ? write_view_as_python : write_view_as_command)(&text, seat,
                                                               &seat->participant.viewport);
    write_raw(&text, "", 1);
    if (!text.failed)
        window_copy(window_seat->window, (const char *)text.bytes.items);
    seat_notify(seat, text.failed ? "cannot copy the view, as memory is short"
                      : as_python ? "copied the view as Python"
                                  : "copied the view as a command");
    writer_finish(&text);
}

static void perform(void *context, ActionKind kind) {
    WindowSeat *window_seat = context;
    if (kind == ACTION_SAVE)
        saved_file_begin_picture(&window_seat->saved, window_seat->seat);
    else if (kind == ACTION_SAVE_CSV)
        saved_file_begin_csv(&window_seat->saved, window_seat->seat);
    else if (kind == ACTION_FULL_SCREEN)
        window_toggle_full_screen(window_seat->window);
    else
        copy_view(window_seat, kind == ACTION_COPY_PYTHON);
}

bool window_seat_open(WindowSeat *window_seat, SeatRegistry *registry, Error *error) {
    const Scene *scene = &registry->live->scene;
    window_seat->actions = (WindowActions){perform, window_seat};
    window_seat->pixel_ratio = 1;
    window_seat->seat = seat_create(registry, NULL, &window_seat->actions);
    if (!window_seat->seat)
        return NO_MEMORY(error);
    window_seat->window = window_open(scene->width, scene->height, net_wake, registry->net, error);
    registry->has_window = window_seat->window;
    if (window_seat->window)
        participants_join(&registry->live->participants, &window_seat->seat->participant);
    return window_seat->window;
}

void window_seat_finish(WindowSeat *window_seat) {
    if (window_seat->window)
        window_close(window_seat->window);
    render_job_clear(&window_seat->render.job);
    render_job_clear(&window_seat->saved.render.job);
    if (window_seat->seat)
        participants_leave(&window_seat->seat->registry->live->participants,
                           &window_seat->seat->participant);
    mem_release(window_seat->seat);
}

bool window_seat_poll_input(WindowSeat *window_seat) {
    Seat *seat = window_seat->seat;
    LiveScene *live = seat->registry->live;
    WindowState state = window_state(window_seat->window);
    int width = MIN(state.width, LIMIT_SIDE), height = MIN(state.height, LIMIT_SIDE);
    if (width != live->scene.width || height != live->scene.height ||
        state.density != window_seat->pixel_ratio) {
        live->scene.width = width;
        live->scene.height = height;
        window_seat->pixel_ratio = state.density;
        live->version++;
    }
    for (Input input; !seat->busy && window_next_input(window_seat->window, &input);)
        seat_input(seat, &input, NULL, NULL, NULL);
    return !state.closed;
}

static void show(RenderRequest *render) {
    WindowSeat *window_seat = render->context;
    Seat *seat = window_seat->seat;
    RenderJob *job = &render->job;
    if (job->drawn) {
        char title[256];
        seat->registry->hud_stats.frames += window_seat->redraw == REDRAW_CHANGED;
        title_build(seat->registry, &job->stats, title, sizeof title);
        window_show(window_seat->window, &job->image, job->shared_texture, title);
        seat_present(seat, &render->presented);
    } else if (!render->abandoned) {
        log_limited("a frame was left out, as memory is short");
        seat->last.version = seat_version(seat);
    }
    if (!render->abandoned)
        frame_pacer_presented(&window_seat->pacer, window_seat->redraw,
                              job->drawn && job->stats.sampled, job->stats.seconds, seconds_now());
    window_seat->redraw = REDRAW_NONE;
    render_job_clear(job);
}

double window_seat_poll(WindowSeat *window_seat) {
    Seat *seat = window_seat->seat;
    HudStats *hud_stats = &seat->registry->hud_stats;
    WindowState state = window_state(window_seat->window);
    if (*seat->notice && seconds_now() - seat->notice_time > NOTICE_SECONDS) {
        *seat->notice = '\0';
        hud_stats->version++;
    }
    // A finer picture of what has since changed is of no use.
    if (window_seat->redraw &&
        (state.hidden || (window_seat->redraw == REDRAW_SUPERSAMPLED && seat_is_stale(seat))))
        render_request_cancel(&window_seat->render);
    else if (window_seat->redraw)
        render_request_poll(&window_seat->render);
    if (window_seat->redraw || !state.ready || state.hidden)
        return INFINITY;
    double wait;
    window_seat->redraw = frame_pacer_next(&window_seat->pacer, seat_is_stale(seat),
                                           window_seat->shown_hud_version != hud_stats->version,
                                           seconds_now(), &wait);
    if (!window_seat->redraw)
        return wait;
    window_seat->shown_hud_version = hud_stats->version;
    window_seat->render = (RenderRequest){
        .seat = seat,
        .viewport = {.pixel_ratio = window_seat->pixel_ratio, .overlay = OVERLAY_LEVEL_CONTROLS},
        .job = {.drawing = {.supersample = window_seat->redraw == REDRAW_SUPERSAMPLED ? 2 : 1,
                            .live = true},
                .destination = TO_WINDOW},
        .done = show,
        .context = window_seat};
    render_request_submit(&window_seat->render);
    return INFINITY;
}

void window_seat_stop(WindowSeat *window_seat) {
    if (window_seat->redraw)
        render_request_cancel(&window_seat->render);
    if (window_seat->saved.busy)
        render_request_cancel(&window_seat->saved.render);
    if (window_seat->seat)
        window_seat->seat->left = true;
}
