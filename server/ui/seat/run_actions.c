#include "server/ui/seat/run_actions.h"

#include "base/log.h"
#include "renderer/primitives/object_bounds.h"
#include "server/live/camera_moves.h"
#include "server/scene/where_builder.h"
#include "server/ui/input/input_handlers.h"
#include "server/ui/seat/overlay_build.h"
#include "server/ui/seat/pointer_pick.h"
#include "server/viewport/camera_controls.h"

void seat_leave(Seat *seat) {
    Input input = seat->ui.pointer;
    input.type = POINTER_CANCEL;
    if (!seat->busy && seat->ui.gesture != GESTURE_NONE)
        seat_input(seat, &input, NULL, NULL, NULL);
    while (!seat->busy && ui_state_held_key(&seat->ui, &input))
        seat_input(seat, &input, NULL, NULL, NULL);
    seat->left = true;
    list_remove(&seat->link);
    participants_leave(&seat->registry->live->participants, &seat->participant);
    mem_release(seat);
}

// In a plot, the wheel zooms one axis alone over that axis's ticks, and with Shift or Alt.
static void zoom(Camera *camera, const Action *action, const Input *input, Margins margins) {
    const int width = plot_width(margins, input->width),
              height = plot_height(margins, input->height);
    const double x = action->x - margins.left, y = action->y - margins.top;
    const bool framed = margins_exist(margins);
    const bool only_x = input->modifiers & MODIFIER_SHIFT || (framed && y >= height);
    const bool only_y = input->modifiers & MODIFIER_ALT || (framed && x < 0);
    if ((framed || camera->stretch) && only_x != only_y)
        camera_zoom_axis(camera, only_y, action->number, only_y ? y : x, width, height);
    else
        camera_zoom(camera, action->number, x, y, width, height);
}

static void move_camera(Seat *seat, const Action *action) {
    Camera camera = seat_camera(seat);
    const Margins margins = seat_margins(seat, &camera);
    int width = plot_width(margins, seat->input.width),
        height = plot_height(margins, seat->input.height);
    if (action->kind == ACTION_ORBIT)
        camera_orbit(&camera, action->x, action->y, height);
    else if (action->kind == ACTION_PAN)
        camera_pan(&camera, action->x, action->y, width, height);
    else if (action->kind == ACTION_ZOOM)
        zoom(&camera, action, &seat->input, margins);
    else if (camera.has_rect)
        return;
    else if (action->kind == ACTION_LOOK)
        camera_look_along(&camera, (int)action->number);
    else
        camera_set_up(&camera,
                      action->number < 0 ? (camera_up_axis(&camera) + 1) % 3 : (int)action->number);
    live_move_camera(seat->registry->live, &seat->participant, &camera);
}

static void input_charts_init(Charts *charts, const Seat *seat) {
    const Camera camera = seat_camera(seat);
    charts_build(charts, seat, seat_scene(seat), &seat->participant.viewport,
                 seat_margins(seat, &camera));
}

// With a timeline, the charts take a press that no control does.
static void add_charts_widget(Panel *panel, const Seat *seat, const Input *input) {
    if (!seat_scene(seat)->settings.view_settings.plot || seat_timeline(seat).steps == 0 ||
        panel->count == MAX_WIDGETS || panel_find(panel, input->x, input->y))
        return;
    Charts charts;
    input_charts_init(&charts, seat);
    const double scale = charts.pixel_ratio / panel->pixel_ratio;
    panel_add(panel, (Widget){.kind = WIDGET_CHARTS,
                              .x = charts.x * scale,
                              .y = charts.y * scale,
                              .width = charts.width * scale,
                              .height = charts.height * scale});
    charts_finish(&charts);
}

static Seek seek_on_charts(const Seat *seat, const Action *action) {
    const Timeline now = seat_timeline(seat);
    Seek wanted = SEEK_NOTHING;
    Charts charts;
    input_charts_init(&charts, seat);
    if (charts.count && now.steps > 0) { // either may have gone since the press
        const double ratio = charts.pixel_ratio;
        const double step = charts_step_at(&charts, action->x / ratio, action->y / ratio);
        if (now.playing || step != now.step)
            wanted = (Seek){.step = step, .time = NAN, .playing = false, .rate = NAN};
    }
    charts_finish(&charts);
    return wanted;
}

static void seek(Seat *seat, const Action *action) {
    LiveScene *live = seat->registry->live;
    Error error = {0};
    Seek wanted = SEEK_NOTHING;
    if (action->kind == ACTION_TOGGLE_PLAY)
        wanted = seek_playing(live, &seat->rewind, !seat_timeline(seat).playing);
    else if (action->kind == ACTION_PLAY)
        wanted.playing = action->on;
    else if (action->kind == ACTION_STEP)
        wanted = seek_by_steps(live, &seat->rewind, (int)action->number);
    else if (action->kind == ACTION_SCRUB)
        wanted = seek_fraction(live, &seat->rewind, action->number);
    else if (action->kind == ACTION_CHART)
        wanted = seek_on_charts(seat, action);
    else
        wanted = seek_faster(live, &seat->rewind, action->number);
    if (!timeline_seek(live, &seat->rewind, wanted, &error))
        log_limited("cannot seek: %s", error.message);
}

// The program may have changed or removed the control since the press began.
static void set_control(LiveScene *live, const Widget *widget, const Action *action) {
    Control control;
    if (!controls_find(live->scene.settings.controls, action->id, &control) ||
        control.type != widget->control_type ||
        (control.type == CONTROL_CHOICE && action->number >= control.option_count) ||
        (control.type == CONTROL_SLIDER && slider_snap(&control, action->number) == control.value))
        return;
    control.value = action->number;
    live_set_control(live, control, &(Error){0});
}

// That of a legend in their last picture, or NULL.
static const Swatch *swatch_at(const Seat *seat, const Input *input, const Legend **legend) {
    return seat->legends && seat_inspects(seat)
               ? legends_swatch_at(&seat->legends->figure.legends, input->x / input->width,
                                   input->y / input->height, legend)
               : NULL;
}

// Hides or shows its category.
static void toggle_swatch(Seat *seat, const Input *input) {
    const Legend *legend;
    const Swatch *swatch = swatch_at(seat, input, &legend);
    if (!swatch)
        return;
    Viewport *viewport = &seat->participant.viewport;
    ObjectLook changes = look_changes(viewport->look, legend->id);
    changes.where =
        where_toggled(changes.where, *legend->column, texts_at(legend->texts, swatch->code));
    if (changes.where)
        viewport_set_changes(viewport, &changes);
    mem_release(changes.where);
}

static void send_key(Events *events, Event event, const Input *input) {
    MsgpackWriter payload = {.over_budget = true};
    write_map(&payload, 2);
    write_string(write_key(&payload, "key"), input->key.text);
    write_modifiers(write_key(&payload, "modifiers"), input->modifiers);
    if (event == EVENT_KEY)
        events_send(events, event, &payload);
    else
        events_send_reliably(events, event, text_of(input->key.text), &payload);
}

static void resume_actions(Seat *seat);

void seat_perform(Seat *seat, const Action *action) {
    LiveScene *live = seat->registry->live;
    Participant *participant = &seat->participant;
    const Input *input = &seat->input;
    if (action_needs_navigation(action->kind) && !live->scene.settings.view_settings.navigation)
        return;
    switch (action->kind) {
    case ACTION_ORBIT:
    case ACTION_PAN:
    case ACTION_ZOOM:
    case ACTION_LOOK:
    case ACTION_UP:
        move_camera(seat, action);
        break;
    case ACTION_UNMARK:
        seat_track(seat, false);
        inspection_unmark(&seat->inspection);
        inspection_select(&seat->inspection, NULL, 0);
        break;
    case ACTION_TOGGLE_TRACK:
        seat_track(seat, !seat->inspection.tracks);
        break;
    case ACTION_SWATCH:
        toggle_swatch(seat, input);
        break;
    case ACTION_FIT:
        seat_track(seat, false);
        live_fit_camera(live, participant, seat_scene(seat));
        break;
    case ACTION_RESTORE:
        seat_track(seat, false);
        live_restore_camera(live, participant);
        break;
    case ACTION_LEAD:
        live_take_lead(live, participant);
        break;
    case ACTION_TOGGLE_FOLLOW:
        participants_follow(&live->participants, participant, !participant->follows);
        break;
    case ACTION_HIDE:
        // With no memory, its tick stays.
        viewport_hide(&participant->viewport, action->id, action->on);
        break;
    case ACTION_CLICK:
    case ACTION_MARK:
    case ACTION_DRAG_START:
    case ACTION_DRAG_MOVE:
    case ACTION_DRAG_END:
    case ACTION_SELECT:
        pointer_pick(seat, action, resume_actions);
        break;
    case ACTION_KEY:
    case ACTION_KEY_UP:
        send_key(live->events, action->kind == ACTION_KEY ? EVENT_KEY : EVENT_KEY_UP, input);
        break;
    case ACTION_TOGGLE_PLAY:
    case ACTION_PLAY:
    case ACTION_STEP:
    case ACTION_SCRUB:
    case ACTION_CHART:
    case ACTION_SPEED:
        seek(seat, action);
        break;
    case ACTION_CONTROL:
        set_control(live, &seat->ui.widget, action);
        break;
    case ACTION_SAVE:
    case ACTION_SAVE_CSV:
    case ACTION_COPY_PYTHON:
    case ACTION_COPY_COMMAND:
    case ACTION_FULL_SCREEN:
        seat->window->perform(seat->window->context, action->kind);
        break;
    }
}

static bool perform_rest(Seat *seat) {
    while (!seat->busy && seat->next_action < seat->actions.count)
        seat_perform(seat, &seat->actions.items[seat->next_action++]);
    if (!seat->busy)
        presented_frame_set(&seat->target, NULL);
    return !seat->busy;
}

static void resume_actions(Seat *seat) {
    if (perform_rest(seat) && seat->done)
        seat->done(seat->context);
}

// A user aims before they press, so the picture that the press named comes first.
static void choose_target(Seat *seat, const PresentedFrame *named) {
    const Input *input = &seat->input;
    const Frame *last = seat->on_screen.frame;
    if (input->type == POINTER_DOWN)
        presented_frame_set(&seat->pressed_on, named);
    if (seat->pressed_on.frame || seat->pressed_on.lost)
        named = &seat->pressed_on;
    else if (!named && last && last->width == input->width && last->height == input->height)
        named = &seat->on_screen;
    presented_frame_set(&seat->target, named);
    if (seat->ui.gesture != GESTURE_PRESS)
        presented_frame_set(&seat->pressed_on, NULL);
}

// Whether they look straight at a scene that has no depth, without perspective.
static bool faces_flat_scene(const Seat *seat) {
    const Camera camera = seat_camera(seat);
    Scene *scene = seat_scene(seat);
    Box all = BOX_EMPTY;
    double back[3], center[3], half[3], padding;
    add3(camera.position, camera.target, -1, back);
    normalize3(back);
    if (!camera.orthographic || fmax(fmax(fabs(back[0]), fabs(back[1])), fabs(back[2])) < 1 - 1e-9)
        return false;
    LIST_EACH(link, &scene->nodes) {
        AnimatedObject now;
        animated_init(&now, node_object(CONTAINER(link, Node, order)), scene->time);
        if (!now.sprites->style.visible || now.sprites->style.space == SPACE_SCREEN)
            continue;
        const Bounds own = animated_unpadded_bounds(&now, &padding);
        box_join(&all, &own.box);
    }
    box_split(&all, center, half);
    return !box_empty(&all) && box_extent(half, back) < 1e-6 * length3(half);
}

bool seat_input(Seat *seat, const Input *input, const PresentedFrame *named,
                void (*done)(void *context), void *context) {
    const LiveScene *live = seat->registry->live;
    const SceneSettings *settings = &live->scene.settings;
    Viewport *viewport = &seat->participant.viewport;
    *viewport = viewport_resized(viewport, input->width, input->height);
    seat_refresh(seat);
    Panel panel;
    input_panel_build(seat, input, &panel);
    // A plot's margins are those of the last picture that they were given to steer by.
    const PresentedFrame *last = &seat->last;
    viewport->pixel_ratio =
        last->overlay >= OVERLAY_LEVEL_TOOLTIP ? input->height / last->height_in_points : 0;
    viewport->controls_height = last->overlay == OVERLAY_LEVEL_CONTROLS ? panel.bottom : 0;
    add_charts_widget(&panel, seat, input);
    InputHandler handler = {
        .ui = &seat->ui,
        .input = input,
        .panel = &panel,
        .now = seconds_now(),
        .at_window = seat->window,
        .navigation = settings->view_settings.navigation,
        .flat = (viewport->detached ? &viewport->own.camera : &settings->camera)->has_rect,
        .playing = seat_timeline(seat).playing,
        .inspects = seat_inspects(seat),
        .face_on = input->type == POINTER_DOWN && seat_inspects(seat) && faces_flat_scene(seat),
        .on_swatch = input->type == POINTER_UP && swatch_at(seat, input, &(const Legend *){NULL}),
        .click_subscribed = seat_reports(seat, EVENT_CLICK),
        .key_subscribed = events_have_subscriber(live->events, EVENT_KEY),
        .select_subscribed = seat_reports(seat, EVENT_SELECT)};
    handler.is_game =
        handler.key_subscribed && !handler.navigation && !live->scene.settings.view_settings.hud;
    seat_activate(seat);
    seat->input = *input;
    if (input->type == KEYBOARD_DOWN || input->type == KEYBOARD_UP)
        handle_key(&handler);
    else
        handle_pointer(&handler);
    seat->actions = handler.actions;
    seat->next_action = 0;
    seat->missed = false;
    seat->done = done;
    seat->context = context;
    seat->hover.moved = (seat->hover.moved || input->type == POINTER_MOVE) && seat->ui.pointing;
    if (input->type == POINTER_MOVE || !seat->hover.moved)
        presented_frame_set(&seat->hover.moved_on, seat->hover.moved ? named : NULL);
    choose_target(seat, named);
    return perform_rest(seat);
}
