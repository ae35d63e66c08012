#include "server/seats/picture.h"

#include "base/platform/clock.h"
#include "server/frames/pacer.h"
#include "server/live/camera.h"
#include "server/methods/changes.h"
#include "server/overlay/guides.h"
#include "server/seats/sight.h"

#include <stdio.h>

static bool find_field(Picture *picture, Scene *scene) {
    Text id = picture->order.field;
    Node *node = find_node(scene, "field", id, &picture->error);
    if (node && node->sprites->style.blend != BLEND_DENSITY)
        return INVALID(&picture->error, "field: the blend of \"%s\" is not \"density\"",
                       text_show(id).text);
    picture->shot.drawing.field = node ? mem_retain(node_object(node).sprites) : NULL;
    return node;
}

// A client's next input waits behind its picture.
static bool keeps_input_waiting(const Seat *seat) {
    return seat->subscriber && connection_has_more(seat->subscriber->connection);
}

static void choose_rows(Picture *picture) {
    const Seat *seat = picture->seat;
    const Viewpoint *viewpoint = &seat->hall->world->viewpoint;
    Drawing *drawing = &picture->shot.drawing;
    picture->steered |=
        viewpoint->moves && (seconds_now() < viewpoint->moved_at + REST_SECONDS ||
                             (seat->seen.version && seat->seen.moves != viewpoint->moves));
    picture->steered |= keeps_input_waiting(seat);
    if (picture->order.draft && picture->steered)
        drawing->most_rows = ration_for(&seat->hall->ration, drawing->frame);
}

static bool prepare(Shot *shot) {
    Picture *picture = CONTAINER(shot, Picture, shot);
    const PictureOrder *order = &picture->order;
    Seat *seat = picture->seat;
    World *world = seat->hall->world;
    Scene *scene = &world->scene;
    int width = order->width ? order->width : scene->width;
    int height = order->height ? order->height : scene->height;
    double density =
        order->density > 0 ? order->density : order->scale * overlay_density(height / order->scale);
    Camera camera = world_camera(world, width, height);
    if ((order->camera &&
         !camera_from_args(scene, order->camera, width, height, &camera, &picture->error)) ||
        (order->field.size && !find_field(picture, scene)))
        return false;
    Frame *frame =
        seat_snapshot(seat, &camera, width, height, order->scale, NULL, &shot->active_areas);
    shot->drawing.frame = frame;
    shot->drawing.supersample = order->supersample;
    shot->drawing.depth = order->depth;
    shot->drawing.live = order->draft;
    shot->destination = order->destination;
    if (!frame)
        return false;
    choose_rows(picture);
    picture->showing = (Showing){.frame = frame, .steps = scene->stage.steps};
    picture->seen = (Seen){.version = seat_version(seat),
                           .moves = world->viewpoint.moves,
                           .points = height / density,
                           .animated = frame_is_animated(scene, frame),
                           .controls = order->dress == DRESS_CONTROLS,
                           .own_controls = order->dress == DRESS_TIP};
    if (!order->omits_guides &&
        !guides_add(frame, &scene->stage.backdrop, order->supersample, density))
        return false;
    if (order->dress == DRESS_NONE)
        return true;
    shot->overlay = report_overlay(seat, frame, order->dress, density);
    if (shot->overlay && order->notice)
        snprintf(shot->overlay->notice, sizeof shot->overlay->notice, "%s", order->notice);
    return shot->overlay;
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
    Hall *hall = picture->seat->hall;
    const Shot *shot = &picture->shot;
    ration_learn(&hall->ration, &shot->drawing, &shot->stats);
    hall->meter.frames += !hall->has_window;
    picture->seen.sampled = shot->stats.sampled;
    picture->showing.number = ++hall->history.last_number;
    if (shot->image.fields.range_count) {
        mem_release(hall->ranges.ranges);
        hall->ranges.ranges = mem_retain(shot->image.fields.ranges);
        hall->ranges.range_count = shot->image.fields.range_count;
    }
}

static void end_shot(Shot *shot) {
    Picture *picture = CONTAINER(shot, Picture, shot);
    Seat *seat = picture->seat;
    if (!shot->drawn && picture->restarts && !picture->abandoned) {
        PictureOrder order = picture->order;
        shot_clear(shot);
        picture_request(picture, seat, &order);
        picture->steered = true;
        return;
    }
    if (seat->drawing == picture)
        seat->drawing = NULL;
    if (shot->drawn)
        note_drawn(picture);
    else if (!picture->error.code)
        explain_failure(picture);
    picture->order.done(picture);
}

void picture_request(Picture *picture, Seat *seat, const PictureOrder *order) {
    *picture =
        (Picture){.order = *order, .seat = seat, .shot = {.prepare = prepare, .done = end_shot}};
    if (!seat->drawing)
        seat->drawing = picture;
    if (order->draft)
        seat_activate(seat);
    frames_request(seat->hall->frames, &picture->shot);
}

void picture_cancel(Picture *picture) {
    picture->abandoned = true;
    picture->shot.cancelled = true;
}

void picture_poll(Picture *picture) {
    const Seat *seat = picture->seat;
    const Frame *frame = picture->shot.drawing.frame;
    if (!picture->order.draft || !frame || picture->steered)
        return;
    bool moved = picture->seen.moves != seat->hall->world->viewpoint.moves;
    bool awaited = keeps_input_waiting(seat) && ration_for(&seat->hall->ration, frame);
    if (!moved && !awaited)
        return;
    picture->restarts = true;
    picture->shot.cancelled = true;
}

void picture_shown(Picture *picture) {
    Seat *seat = picture->seat;
    const Events *events = seat->hall->world->events;
    Dress dress = picture->order.dress;
    // A picture without an overlay, such as one to save, leaves the controls where they were.
    if (dress == DRESS_NONE || dress == DRESS_FIGURE) {
        picture->seen.controls = seat->seen.controls;
        picture->seen.own_controls = seat->seen.own_controls;
        picture->seen.points = seat->seen.points;
    } else if (seat->window || subscribes(seat->subscriber, EVENT_CHANGED)) {
        showing_set(&seat->showing, &picture->showing);
    }
    seat->seen = picture->seen;
    seat->told_of_change = false;
    // Old frames hold old rows, so they are kept only while they may be of use.
    if (!seat->window && (events_heard(events, EVENT_CLICK) || events_heard(events, EVENT_DRAG) ||
                          events_heard(events, EVENT_SELECT)))
        history_add(&seat->hall->history, &picture->showing);
}
