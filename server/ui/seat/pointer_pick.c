#include "server/ui/seat/pointer_pick.h"

#include "base/log.h"
#include "server/live/camera_moves.h"
#include "server/live/hit_encoding.h"
#include "server/scene/colliders.h"
#include "server/viewport/camera_controls.h"

// Up to this many rows are searched at once, on the network thread.
enum { FEW_ROWS = 1 << 14 };

typedef struct PickJob {
    Job job;
    Seat *seat;
    void (*then)(Seat *seat);
    Action action;
    PresentedFrame target;
    double x, y;   // in the target's pixels
    Region region; // of a selection
    double polygon[MAX_OUTLINE][2];
    Hit hit;
    QueryResult rows;
    bool reports; // the selection goes to a client, as the next
    MsgpackWriter selection;
    bool found;
} PickJob;

void write_modifiers(MsgpackWriter *writer, unsigned modifiers) {
    const char *const *names = METHODS[METHOD_INPUT].keys[INPUT_MODIFIERS].choices;
    write_array(writer, (size_t)__builtin_popcount(modifiers));
    for (int i = 0; names[i]; i++)
        if (modifiers >> i & 1)
            write_string(writer, names[i]);
}

// What `click` and `drag` share. One more key follows.
static void write_pointer_event(MsgpackWriter *event, const Seat *seat, const Action *action,
                                const Camera *camera, const Hit *hit) {
    const Input *input = &seat->input;
    View view;
    double origin[3], direction[3];
    view_init_within(&view, camera, input->width, input->height, seat_margins(seat, camera));
    view_ray(&view, floor(action->x) + 0.5, floor(action->y) + 0.5, origin, direction);
    write_map(event, 7);
    write_number(write_key(event, "x"), action->x);
    write_number(write_key(event, "y"), action->y);
    write_string(write_key(event, "button"),
                 METHODS[METHOD_INPUT].keys[INPUT_BUTTON].choices[seat->ui.press.button]);
    write_modifiers(write_key(event, "modifiers"), seat->ui.press.modifiers | input->modifiers);
    write_hit(write_key(event, "hit"), hit);
    write_map(write_key(event, "ray"), 2);
    write_numbers(write_key(event, "origin"), origin, 3);
    write_numbers(write_key(event, "direction"), direction, 3);
}

static void send_drag(Seat *seat, const Action *action, const Camera *camera) {
    Events *events = seat->registry->live->events;
    MsgpackWriter event = {.over_budget = true};
    write_pointer_event(&event, seat, action, camera, &seat->grabbed);
    write_string(write_key(&event, "phase"), action->kind == ACTION_DRAG_START  ? "start"
                                             : action->kind == ACTION_DRAG_MOVE ? "move"
                                                                                : "end");
    if (action->kind == ACTION_DRAG_END)
        events_send_reliably(events, EVENT_DRAG, text_of(""), &event);
    else
        events_send(events, EVENT_DRAG, &event);
}

static void grab(Seat *seat, const Hit *hit) {
    object_release(seat->grabbed.object);
    seat->grabbed = *hit;
    object_retain(hit->object);
}

// See inspection_mark().
static void mark(Seat *seat, const PickJob *pick, bool stays) {
    if (pick->hit.object.sprites)
        seat_track(seat, false);
    inspection_mark(&seat->inspection, seat_scene(seat), &pick->hit, pick->target.frame->time,
                    stays);
}

static void send_click(Seat *seat, const PickJob *pick) {
    LiveScene *live = seat->registry->live;
    const Sprites *sprites = pick->hit.object.sprites;
    MsgpackWriter event = {.over_budget = true};
    write_pointer_event(&event, seat, &pick->action, &pick->target.frame->camera, &pick->hit);
    write_step(write_key(&event, "step"), pick->target.steps);
    if (seat_reports(seat, EVENT_CLICK))
        events_send(live->events, EVENT_CLICK, &event);
    writer_finish(&event);
    if (pick->action.number != 0)
        mark(seat, pick, pick->action.on);
    if (pick->action.on && sprites && sprites->style.space == SPACE_WORLD) {
        Camera camera = seat_camera(seat);
        camera_center(&camera, pick->hit.position);
        live_move_camera(live, &seat->participant, &camera);
    }
}

static void run_pick(Job *job) {
    PickJob *pick = CONTAINER(job, PickJob, job);
    const Frame *frame = pick->target.frame;
    if (pick->action.kind != ACTION_SELECT) {
        pick->found =
            frame_pick(frame, pick->x, pick->y, &pick->seat->registry->closing, &pick->hit);
        return;
    }
    pick->found = frame_query(frame, &pick->region, frame_rows(frame), &pick->rows);
    if (pick->found && pick->reports) {
        write_map(&pick->selection, 3);
        write_findings(write_key(&pick->selection, "hits"), &pick->rows, false, false);
        write_int(write_key(&pick->selection, "count"), (int64_t)pick->rows.hits.count);
    }
}

static void end_selection(Seat *seat, PickJob *pick) {
    const UiState *ui = &seat->ui;
    if (seat_inspects(seat))
        inspection_select(&seat->inspection, pick->rows.hits.items,
                          pick->found ? pick->rows.hits.count : 0);
    seat->ui.version++;
    pick->selection.failed |= !pick->found;
    write_array(write_key(&pick->selection, "polygon"), ui->outline_count);
    for (size_t i = 0; i < ui->outline_count; i++)
        write_numbers(&pick->selection, (double[]){ui->outline[i][0], ui->outline[i][1]}, 2);
    if (pick->selection.failed && !seat->registry->closing)
        log_limited("a selection was not sent, as its rows need more memory than the budget "
                    "has left; raise --max-memory");
    if (pick->reports)
        events_send_reliably(seat->registry->live->events, EVENT_SELECT, text_of(""),
                             &pick->selection);
}

static void send_result(PickJob *pick) {
    Seat *seat = pick->seat;
    if (pick->found && pick->action.kind == ACTION_CLICK) {
        send_click(seat, pick);
    } else if (pick->action.kind == ACTION_SELECT) {
        end_selection(seat, pick);
    } else if (pick->found && pick->action.kind == ACTION_MARK) {
        mark(seat, pick, false);
    } else if (pick->action.kind == ACTION_DRAG_START) {
        grab(seat, pick->found ? &pick->hit : &(Hit){0});
        send_drag(seat, &pick->action, &pick->target.frame->camera);
    }
}

static void pick_job_finish(void *block) {
    PickJob *pick = block;
    presented_frame_set(&pick->target, NULL);
    writer_finish(&pick->selection);
    DYN_ARRAY_FINISH(&pick->rows.hits);
    mem_release(pick->seat);
}

static void on_pick_done(Job *job) {
    PickJob *pick = CONTAINER(job, PickJob, job);
    send_result(pick);
    pick->seat->busy = false;
    pick->then(pick->seat);
    mem_release(pick);
}

// The picture need not have the size that the input's pixels are of.
static void set_pick_region(PickJob *pick) {
    const Seat *seat = pick->seat;
    const Frame *frame = pick->target.frame;
    double across = (double)frame->width / seat->input.width;
    double down = (double)frame->height / seat->input.height;
    pick->x = pick->action.x * across;
    pick->y = pick->action.y * down;
    if (pick->action.kind != ACTION_SELECT)
        return;
    for (size_t i = 0; i < seat->ui.outline_count; i++) {
        pick->polygon[i][0] = seat->ui.outline[i][0] * across;
        pick->polygon[i][1] = seat->ui.outline[i][1] * down;
    }
    pick->region = (Region){.pickable_only = true, .cancelled = &seat->registry->closing};
    region_set_polygon(&pick->region, (const double(*)[2])pick->polygon, seat->ui.outline_count);
    views_init(pick->region.views, &frame->camera, frame->width, frame->height, frame->margins,
               frame->scale);
    region_crop(&pick->region, frame->width, frame->height, frame->margins);
}

static void begin_pick(Seat *seat, const Action *action, void (*then)(Seat *seat)) {
    PickJob *pick = mem_object(sizeof *pick, pick_job_finish);
    if (!pick)
        return;
    *pick = (PickJob){.job = {.run = run_pick, .done = on_pick_done},
                      .seat = mem_retain(seat),
                      .then = then,
                      .action = *action,
                      .reports = seat_reports(seat, EVENT_SELECT)};
    presented_frame_set(&pick->target, &seat->target);
    if (!pick->target.frame) {
        const double pixel[] = {action->x, action->y};
        Scene *scene = seat_scene(seat);
        pick->target.frame = viewport_snapshot(&seat->participant.viewport, scene, NULL,
                                               action->kind == ACTION_SELECT ? NULL : pixel, NULL);
        pick->target.steps = scene->settings.steps;
    }
    if (pick->target.frame) {
        set_pick_region(pick);
        seat->busy =
            frame_rows(pick->target.frame) > FEW_ROWS && net_work(seat->registry->net, &pick->job);
        if (seat->busy)
            return;
        run_pick(&pick->job);
        send_result(pick);
    }
    mem_release(pick);
}

void pointer_pick(Seat *seat, const Action *action, void (*then)(Seat *seat)) {
    bool subscribed = seat_reports(seat, EVENT_DRAG);
    bool searches = action->kind == ACTION_CLICK || action->kind == ACTION_MARK ||
                    action->kind == ACTION_SELECT ||
                    (action->kind == ACTION_DRAG_START && subscribed);
    seat->missed |= searches && seat->target.lost;
    if (searches && !seat->target.lost) {
        begin_pick(seat, action, then);
    } else if (subscribed && (!searches || action->kind == ACTION_DRAG_START)) {
        // A drag that starts in a lost picture goes on, with no sprite grabbed.
        Camera camera = seat_camera(seat);
        send_drag(seat, action, &camera);
    }
    if (action->kind == ACTION_DRAG_END)
        grab(seat, &(Hit){0});
}
