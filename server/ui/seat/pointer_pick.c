#include "server/ui/seat/pointer_pick.h"

#include "base/log.h"
#include "server/live/camera.h"
#include "server/live/write_hits.h"
#include "server/scene/colliders.h"
#include "server/ui/input/camera_controls.h"
#include "server/ui/seat/snapshot.h"

// Up to this many rows are searched at once, on the network thread.
enum { FEW_ROWS = 1 << 14 };

typedef struct Probe {
    Job job;
    Seat *seat;
    void (*then)(Seat *seat);
    Action action;
    ShownFrame target;
    double x, y;   // in the target's pixels
    Region region; // of a selection
    Hit hit;
    MsgpackWriter selection;
    bool found;
} Probe;

void write_modifiers(MsgpackWriter *writer, unsigned modifiers) {
    const char *const *names = METHODS[METHOD_INPUT].keys[INPUT_MODIFIERS].choices;
    write_array(writer, (size_t)__builtin_popcount(modifiers));
    for (int i = 0; names[i]; i++)
        if (modifiers >> i & 1)
            write_string(writer, names[i]);
}

// What `click` and `drag` share. One more key follows.
static void write_pointing(MsgpackWriter *event, const Seat *seat, const Action *action,
                           const Camera *camera, const Hit *hit) {
    const Input *input = &seat->input;
    View view;
    double origin[3], direction[3];
    view_init(&view, camera, input->width, input->height);
    view_ray(&view, floor(action->x) + 0.5, floor(action->y) + 0.5, origin, direction);
    write_map(event, 7);
    write_number(write_key(event, "x"), action->x);
    write_number(write_key(event, "y"), action->y);
    write_string(write_key(event, "button"),
                 METHODS[METHOD_INPUT].keys[INPUT_BUTTON].choices[seat->viewer.press.button]);
    write_modifiers(write_key(event, "modifiers"), seat->viewer.press.modifiers | input->modifiers);
    write_hit(write_key(event, "hit"), hit);
    write_map(write_key(event, "ray"), 2);
    write_numbers(write_key(event, "origin"), origin, 3);
    write_numbers(write_key(event, "direction"), direction, 3);
}

static void announce_drag(Seat *seat, const Action *action, const Camera *camera) {
    Events *events = seat->registry->live->events;
    MsgpackWriter event = {.vital = true};
    write_pointing(&event, seat, action, camera, &seat->grabbed);
    write_string(write_key(&event, "phase"), action->kind == ACTION_DRAG_START  ? "start"
                                             : action->kind == ACTION_DRAG_MOVE ? "move"
                                                                                : "end");
    if (action->kind == ACTION_DRAG_END)
        events_send_surely(events, EVENT_DRAG, text_of(""), &event);
    else
        events_send(events, EVENT_DRAG, &event);
}

static void grab(Seat *seat, const Hit *hit) {
    object_release(seat->grabbed.object);
    seat->grabbed = *hit;
    object_retain(hit->object);
}

static void clicked(Seat *seat, const Probe *probe) {
    LiveScene *live = seat->registry->live;
    const Sprites *sprites = probe->hit.object.sprites;
    MsgpackWriter event = {.vital = true};
    write_pointing(&event, seat, &probe->action, &probe->target.frame->camera, &probe->hit);
    write_step(write_key(&event, "step"), probe->target.steps);
    events_send(live->events, EVENT_CLICK, &event);
    if (probe->action.on && sprites && sprites->style.space == SPACE_WORLD) {
        Camera camera = live_camera(live, seat->input.width, seat->input.height);
        camera_center(&camera, probe->hit.position);
        live_move_camera(live, &camera);
    }
}

static void search(Job *job) {
    Probe *probe = CONTAINER(job, Probe, job);
    const Frame *frame = probe->target.frame;
    if (probe->action.kind != ACTION_SELECT) {
        probe->found =
            frame_pick(frame, probe->x, probe->y, &probe->seat->registry->closing, &probe->hit);
        return;
    }
    Findings findings = {0};
    probe->found = frame_query(frame, &probe->region, frame_rows(frame), &findings);
    if (probe->found) {
        write_map(&probe->selection, 2);
        write_findings(write_key(&probe->selection, "hits"), &findings, false, false);
        write_int(write_key(&probe->selection, "count"), (int64_t)findings.hits.count);
    }
    VECTOR_FINISH(&findings.hits);
}

static void conclude(Probe *probe) {
    Seat *seat = probe->seat;
    if (probe->found && probe->action.kind == ACTION_CLICK) {
        clicked(seat, probe);
    } else if (probe->action.kind == ACTION_SELECT) {
        probe->selection.failed |= !probe->found;
        if (probe->selection.failed && !seat->registry->closing)
            log_limited("a selection was not sent, as its rows need more memory than the budget "
                        "has left; raise --max-memory");
        events_send_surely(seat->registry->live->events, EVENT_SELECT, text_of(""),
                           &probe->selection);
    } else if (probe->action.kind == ACTION_DRAG_START) {
        grab(seat, probe->found ? &probe->hit : &(Hit){0});
        announce_drag(seat, &probe->action, &probe->target.frame->camera);
    }
}

static void probe_finish(void *block) {
    Probe *probe = block;
    shown_frame_set(&probe->target, NULL);
    writer_finish(&probe->selection);
    mem_release(probe->seat);
}

static void searched(Job *job) {
    Probe *probe = CONTAINER(job, Probe, job);
    conclude(probe);
    probe->seat->busy = false;
    probe->then(probe->seat);
    mem_release(probe);
}

// The picture need not have the size that the input's pixels are of.
static void aim(Probe *probe) {
    const Seat *seat = probe->seat;
    const Frame *frame = probe->target.frame;
    const Input *press = &seat->viewer.press;
    double across = (double)frame->width / seat->input.width;
    double down = (double)frame->height / seat->input.height;
    probe->x = probe->action.x * across;
    probe->y = probe->action.y * down;
    double x = press->x * across, y = press->y * down;
    probe->region = (Region){
        .kind = REGION_RECT,
        .rect = {fmin(x, probe->x), fmin(y, probe->y), fabs(x - probe->x), fabs(y - probe->y)},
        .pickable_only = true,
        .cancelled = &seat->registry->closing};
    views_init(probe->region.views, &frame->camera, frame->width, frame->height, frame->scale);
}

static void begin_search(Seat *seat, const Action *action, void (*then)(Seat *seat)) {
    Probe *probe = mem_object(sizeof *probe, probe_finish);
    if (!probe)
        return;
    *probe = (Probe){.job = {.run = search, .done = searched},
                     .seat = mem_retain(seat),
                     .then = then,
                     .action = *action};
    shown_frame_set(&probe->target, &seat->target);
    if (!probe->target.frame) {
        const double pixel[] = {action->x, action->y};
        probe->target.frame =
            seat_present(seat, &seat->input, action->kind == ACTION_SELECT ? NULL : pixel);
        probe->target.steps = seat->registry->live->scene.settings.steps;
    }
    if (probe->target.frame) {
        aim(probe);
        seat->busy = frame_rows(probe->target.frame) > FEW_ROWS &&
                     net_work(seat->registry->net, &probe->job);
        if (seat->busy)
            return;
        search(&probe->job);
        conclude(probe);
    }
    mem_release(probe);
}

void probe(Seat *seat, const Action *action, void (*then)(Seat *seat)) {
    LiveScene *live = seat->registry->live;
    bool heard = events_heard(live->events, EVENT_DRAG);
    bool searches = action->kind == ACTION_CLICK || action->kind == ACTION_SELECT ||
                    (action->kind == ACTION_DRAG_START && heard);
    if (searches && seat->target.lost) {
        seat->missed = true;
        if (action->kind == ACTION_DRAG_START) { // it goes on, with no sprite in hand
            Camera camera = live_camera(live, seat->input.width, seat->input.height);
            announce_drag(seat, action, &camera);
        }
    } else if (searches) {
        begin_search(seat, action, then);
    } else if (heard) {
        Camera camera = live_camera(live, seat->input.width, seat->input.height);
        announce_drag(seat, action, &camera);
    }
    if (action->kind == ACTION_DRAG_END)
        grab(seat, &(Hit){0});
}
