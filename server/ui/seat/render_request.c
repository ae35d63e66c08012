#include "server/ui/seat/render_request.h"

#include "base/color.h"
#include "base/platform/clock.h"
#include "server/live/look_codec.h"
#include "server/methods/dispatch.h"
#include "server/render_queue/frame_pacing.h"
#include "server/ui/overlay/axes_and_grid.h"
#include "server/ui/seat/overlay_build.h"

static bool find_field(RenderRequest *request, Scene *scene, const Look *look) {
    Node *node = find_node(scene, "field", request->field, &request->error);
    if (node && node->sprites->style.blend != BLEND_DENSITY)
        return INVALID(&request->error, "field: the blend of \"%s\" is not \"density\"",
                       text_show(request->field).text);
    request->job.drawing.field =
        node ? mem_retain(look_object(look, node_object(node)).sprites) : NULL;
    return node;
}

// A client's next input waits behind its picture.
static bool keeps_input_waiting(const Seat *seat) {
    return seat->subscriber && connection_has_more(seat->subscriber->connection);
}

static void choose_lod(RenderRequest *request) {
    const Seat *seat = request->seat;
    const CameraMotion *motion = seat_camera_motion(seat);
    Drawing *drawing = &request->job.drawing;
    request->interactive |=
        motion->moves && (seconds_now() < motion->moved_at + REST_SECONDS ||
                          (seat->last.version && seat->last.camera_moves != motion->moves));
    request->interactive |= keeps_input_waiting(seat);
    drawing->most_rows = drawing->live && request->interactive
                             ? lod_budget_for(&seat->registry->lod_budget, drawing->frame)
                             : 0;
}

static Viewport current_viewport(const RenderRequest *request, const Scene *scene) {
    const Viewport *wanted = &request->viewport;
    Viewport viewport = viewport_resized(&request->seat->participant.viewport,
                                         wanted->width ? wanted->width : scene->width,
                                         wanted->height ? wanted->height : scene->height);
    viewport.scale = viewport_scale(wanted);
    viewport.pixel_ratio = wanted->pixel_ratio;
    viewport.pixel_ratio = viewport_pixel_ratio(&viewport);
    viewport.overlay = wanted->overlay;
    viewport.hides_guides = wanted->hides_guides;
    viewport.hides_ticks = wanted->hides_ticks;
    viewport.controls_height = controls_height(request->seat, &viewport);
    return viewport;
}

static bool take_snapshot(RenderRequest *request, Scene *scene, Viewport viewport) {
    RenderJob *job = &request->job;
    Seat *seat = request->seat;
    Camera camera = viewport_camera(&viewport, scene);
    if ((request->camera && !camera_from_args(scene, request->camera, viewport.width,
                                              viewport.height, &camera, &request->error)) ||
        (request->field.size && !find_field(request, scene, viewport.look)))
        return false;
    Frame *frame = viewport_snapshot(&viewport, scene, &camera, NULL, &job->active_areas);
    job->drawing.frame = frame;
    if (!frame)
        return false;
    if (job->drawing.live && participant_has_joined(&seat->participant))
        frame->setting.background |= COLOR_ALPHA; // nothing lies behind a viewer
    choose_lod(request);
    request->presented = (PresentedFrame){
        .frame = frame,
        .steps = scene->settings.steps,
        .version = seat_version(seat),
        .camera_moves = seat_camera_motion(seat)->moves,
        .height_in_points = viewport.height / viewport.pixel_ratio,
        .overlay = viewport.overlay,
        .animated = scene == &seat->registry->live->scene && frame_is_animated(scene, frame)};
    if (!viewport.hides_guides && !guides_add(frame, &scene->settings.view_settings,
                                              job->drawing.supersample, viewport.pixel_ratio))
        return false;
    if (job->destination == TO_NOWHERE ||
        (viewport.overlay == OVERLAY_LEVEL_NONE && !viewport_shows_ticks(&viewport, scene)))
        return true;
    job->overlay = overlay_build(seat, scene, &viewport, frame);
    return job->overlay;
}

static bool prepare(RenderJob *job) {
    RenderRequest *request = CONTAINER(job, RenderRequest, job);
    Scene *scene = request->past ? request->past : seat_scene(request->seat);
    seat_refresh(request->seat);
    Viewport viewport = current_viewport(request, scene);
    if (!request->look)
        return take_snapshot(request, scene, viewport);
    viewport.look = look_decode(viewport.look, request->look, scene, true, &request->error);
    const bool ok = viewport.look && take_snapshot(request, scene, viewport);
    mem_release(viewport.look);
    return ok;
}

static void explain_failure(RenderRequest *request) {
    int supersample = request->job.drawing.supersample;
    if (request->abandoned)
        error_set(&request->error, ERROR_UNSUPPORTED, "the picture was given up");
    else if (supersample > 1)
        error_set(&request->error, ERROR_LIMIT_EXCEEDED,
                  "supersample: %d at this size needs more memory than the budget has left; lower "
                  "supersample or size, or raise --max-memory",
                  supersample);
    else
        error_set(
            &request->error, ERROR_LIMIT_EXCEEDED,
            "size: the picture needs more memory than the budget has left; lower size, remove "
            "objects, or raise --max-memory");
}

static void note_drawn(RenderRequest *request) {
    SeatRegistry *registry = request->seat->registry;
    const RenderJob *job = &request->job;
    lod_budget_update(&registry->lod_budget, &job->drawing, &job->stats);
    registry->hud_stats.frames += !registry->has_window;
    request->presented.sampled = job->stats.sampled;
    request->presented.number = ++registry->last_frame_number;
    if (job->overlay && request->viewport.overlay >= OVERLAY_LEVEL_TOOLTIP) {
        mem_release(request->seat->legends);
        request->seat->legends =
            job->overlay->figure.legends.count ? mem_retain(job->overlay) : NULL;
    }
    if (job->image.fields.range_count) {
        mem_release(registry->ranges.ranges);
        registry->ranges.ranges = mem_retain(job->image.fields.ranges);
        registry->ranges.range_count = job->image.fields.range_count;
    }
}

static void on_job_done(RenderJob *job) {
    RenderRequest *request = CONTAINER(job, RenderRequest, job);
    if (!job->drawn && request->preempted && !request->abandoned) {
        render_job_clear(job);
        *job = (RenderJob){
            .drawing = job->drawing, .destination = job->destination, .underlay = job->underlay};
        request->preempted = false;
        request->interactive = true;
        render_request_submit(request);
        return;
    }
    if (request->seat->rendering == request)
        request->seat->rendering = NULL;
    if (job->drawn)
        note_drawn(request);
    else if (!request->error.code)
        explain_failure(request);
    request->done(request);
}

void render_request_submit(RenderRequest *request) {
    Seat *seat = request->seat;
    request->job.prepare = prepare;
    request->job.done = on_job_done;
    if (!seat->rendering)
        seat->rendering = request;
    if (request->job.drawing.live)
        seat_activate(seat);
    render_queue_submit(seat->registry->render_queue, &request->job);
}

void render_request_cancel(RenderRequest *request) {
    request->abandoned = true;
    request->job.cancelled = true;
}

void render_request_poll(RenderRequest *request) {
    const Seat *seat = request->seat;
    const Frame *frame = request->job.drawing.frame;
    if (!request->job.drawing.live || !frame || request->interactive)
        return;
    bool moved = request->presented.camera_moves != seat_camera_motion(seat)->moves;
    bool awaited = keeps_input_waiting(seat) && lod_budget_for(&seat->registry->lod_budget, frame);
    if (!moved && !awaited)
        return;
    request->preempted = true;
    request->job.cancelled = true;
}
