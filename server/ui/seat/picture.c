#include "server/ui/seat/picture.h"

#include "base/platform/clock.h"
#include "server/methods/dispatch.h"
#include "server/render_queue/frame_pacing.h"
#include "server/ui/overlay/guides.h"
#include "server/viewport/viewport_snapshot.h"

#include <stdio.h>

static bool find_field(Picture *picture, Scene *scene) {
    Text id = picture->order.field;
    Node *node = find_node(scene, "field", id, &picture->error);
    if (node && node->sprites->style.blend != BLEND_DENSITY)
        return INVALID(&picture->error, "field: the blend of \"%s\" is not \"density\"",
                       text_show(id).text);
    picture->job.drawing.field = node ? mem_retain(node_object(node).sprites) : NULL;
    return node;
}

// A client's next input waits behind its picture.
static bool keeps_input_waiting(const Seat *seat) {
    return seat->subscriber && connection_has_more(seat->subscriber->connection);
}

static void choose_rows(Picture *picture) {
    const Seat *seat = picture->seat;
    const CameraMotion *motion = seat_camera_motion(seat);
    Drawing *drawing = &picture->job.drawing;
    picture->steered |=
        motion->moves && (seconds_now() < motion->moved_at + REST_SECONDS ||
                          (seat->seen.version && seat->seen.moves != motion->moves));
    picture->steered |= keeps_input_waiting(seat);
    if (picture->order.draft && picture->steered)
        drawing->most_rows = lod_budget_for(&seat->registry->lod_budget, drawing->frame);
}

static bool prepare(RenderJob *job) {
    Picture *picture = CONTAINER(job, Picture, job);
    const PictureOrder *order = &picture->order;
    Seat *seat = picture->seat;
    Scene *scene = &seat->registry->live->scene;
    int width = order->width ? order->width : scene->width;
    int height = order->height ? order->height : scene->height;
    double density =
        order->density > 0 ? order->density : order->scale * overlay_density(height / order->scale);
    Viewport viewport = viewport_resized(&seat->person.viewport, width, height);
    Camera camera = viewport_camera(&viewport, scene);
    if ((order->camera &&
         !camera_from_args(scene, order->camera, width, height, &camera, &picture->error)) ||
        (order->field.size && !find_field(picture, scene)))
        return false;
    Frame *frame =
        viewport_snapshot(&viewport, scene, &camera, order->scale, NULL, &job->active_areas);
    job->drawing.frame = frame;
    job->drawing.supersample = order->supersample;
    job->drawing.depth = order->depth;
    job->drawing.live = order->draft;
    job->destination = order->destination;
    if (!frame)
        return false;
    choose_rows(picture);
    picture->showing = (ShownFrame){.frame = frame, .steps = scene->settings.steps};
    picture->seen = (Seen){.version = seat_version(seat),
                           .moves = seat_camera_motion(seat)->moves,
                           .points = height / density,
                           .animated = frame_is_animated(scene, frame),
                           .controls = order->overlay_level == OVERLAY_LEVEL_CONTROLS,
                           .own_controls = order->overlay_level == OVERLAY_LEVEL_TIP};
    if (!order->omits_guides &&
        !guides_add(frame, &scene->settings.view_settings, order->supersample, density))
        return false;
    if (order->overlay_level == OVERLAY_LEVEL_NONE)
        return true;
    job->overlay = overlay_build(seat, frame, order->overlay_level, density);
    if (job->overlay && order->notice)
        snprintf(job->overlay->notice, sizeof job->overlay->notice, "%s", order->notice);
    return job->overlay;
}

static void explain_failure(Picture *picture) {
    const PictureOrder *order = &picture->order;
    if (picture->abandoned)
        error_set(&picture->error, ERROR_UNSUPPORTED, "the picture was given up");
    else if (order->supersample > 1)
        error_set(&picture->error, ERROR_LIMIT_EXCEEDED,
                  "supersample: %d at this size needs more memory than the budget has left; lower "
                  "supersample or size, or raise --max-memory",
                  order->supersample);
    else
        error_set(
            &picture->error, ERROR_LIMIT_EXCEEDED,
            "size: the picture needs more memory than the budget has left; lower size, remove "
            "objects, or raise --max-memory");
}

static void note_drawn(Picture *picture) {
    ViewerRegistry *registry = picture->seat->registry;
    const RenderJob *job = &picture->job;
    lod_budget_learn(&registry->lod_budget, &job->drawing, &job->stats);
    registry->hud_stats.frames += !registry->has_window;
    picture->seen.sampled = job->stats.sampled;
    picture->showing.number = ++registry->history.last_number;
    if (job->image.fields.range_count) {
        mem_release(registry->ranges.ranges);
        registry->ranges.ranges = mem_retain(job->image.fields.ranges);
        registry->ranges.range_count = job->image.fields.range_count;
    }
}

static void end_job(RenderJob *job) {
    Picture *picture = CONTAINER(job, Picture, job);
    Seat *seat = picture->seat;
    if (!job->drawn && picture->restarts && !picture->abandoned) {
        PictureOrder order = picture->order;
        job_clear(job);
        picture_request(picture, seat, &order);
        picture->steered = true;
        return;
    }
    if (seat->drawing == picture)
        seat->drawing = NULL;
    if (job->drawn)
        note_drawn(picture);
    else if (!picture->error.code)
        explain_failure(picture);
    picture->order.done(picture);
}

void picture_request(Picture *picture, Seat *seat, const PictureOrder *order) {
    *picture =
        (Picture){.order = *order, .seat = seat, .job = {.prepare = prepare, .done = end_job}};
    if (!seat->drawing)
        seat->drawing = picture;
    if (order->draft)
        seat_activate(seat);
    render_queue_submit(seat->registry->frames, &picture->job);
}

void picture_cancel(Picture *picture) {
    picture->abandoned = true;
    picture->job.cancelled = true;
}

void picture_poll(Picture *picture) {
    const Seat *seat = picture->seat;
    const Frame *frame = picture->job.drawing.frame;
    if (!picture->order.draft || !frame || picture->steered)
        return;
    bool moved = picture->seen.moves != seat_camera_motion(seat)->moves;
    bool awaited = keeps_input_waiting(seat) && lod_budget_for(&seat->registry->lod_budget, frame);
    if (!moved && !awaited)
        return;
    picture->restarts = true;
    picture->job.cancelled = true;
}

void picture_shown(Picture *picture) {
    Seat *seat = picture->seat;
    const Events *events = seat->registry->live->events;
    OverlayLevel overlay_level = picture->order.overlay_level;
    // A picture without an overlay, such as one to save, leaves the controls where they were.
    if (overlay_level == OVERLAY_LEVEL_NONE || overlay_level == OVERLAY_LEVEL_FIGURE) {
        picture->seen.controls = seat->seen.controls;
        picture->seen.own_controls = seat->seen.own_controls;
        picture->seen.points = seat->seen.points;
    } else if (seat->window || subscribes(seat->subscriber, EVENT_CHANGED)) {
        shown_frame_set(&seat->showing, &picture->showing);
    }
    seat->seen = picture->seen;
    seat->told_of_change = false;
    // Old frames hold old rows, so they are kept only while they may be of use.
    if (!seat->window && (events_heard(events, EVENT_CLICK) || events_heard(events, EVENT_DRAG) ||
                          events_heard(events, EVENT_SELECT)))
        recent_frames_add(&seat->registry->history, &picture->showing);
}
