// `screenshot`.
#include "server/requests/handlers.h"

#include "renderer/image/encode.h"

static void release_render(void *render) {
    render_job_clear(&((RenderRequest *)render)->job);
}

static void on_render_done(RenderRequest *render) {
    Request *request = render->context;
    *request_error(request) = render->error;
    request_step(request, render->job.drawn ? request->next : NULL);
}

void request_render(Request *request, const RenderRequest *render, RequestStep next) {
    RenderRequest *task = request->task =
        request_keep(request, mem_object(sizeof *task, release_render));
    if (!task)
        return;
    *task = *render;
    task->done = on_render_done;
    task->context = request;
    request_wait(request, next);
    render_request_submit(task);
}

static void write_plane(MsgpackWriter *result, const char *key, const Image *image,
                        PixelNumbers plane) {
    if (plane.numbers)
        write_typed(write_key(result, key), plane.doubles ? "f8" : "f4", (size_t)image->height,
                    (size_t)image->width, plane.numbers);
}

// What the picture alone knows. Without perspective, `corners` are the world points at its top
// left, top right and bottom left. `ranges` are the densities', by serial.
static void write_geometry(MsgpackWriter *result, const Frame *frame, const Fields *fields) {
    View view;
    frame_view(frame, &view);
    write_map(result, 3);
    write_bool(write_key(result, "stretch"), frame->camera.stretch);
    write_array(write_key(result, "corners"), view.orthographic ? 3 : 0);
    for (int i = 0; view.orthographic && i < 3; i++) {
        double corner[3];
        view_to_world(&view, (i == 1) * frame->width, (i == 2) * frame->height, 0, corner);
        write_numbers(result, corner, 3);
    }
    write_array(write_key(result, "ranges"), fields->range_count);
    for (size_t i = 0; i < fields->range_count; i++) {
        write_array(result, 2);
        write_int(result, (int64_t)fields->ranges[i].serial);
        write_numbers(result, fields->ranges[i].range, 2);
    }
}

static void encode(Request *request) {
    const RenderRequest *render = request->task;
    const Image *image = &render->job.image;
    const Fields *fields = &image->fields;
    const Arg *args = request_args(request);
    int format = arg_int(&args[SCREENSHOT_FORMAT]), quality = arg_int(&args[SCREENSHOT_QUALITY]);
    size_t size = image_area(image) * sizeof *image->pixels;
    void *data = format == PICTURE_RGBA  ? mem_retain(image->pixels)
                 : format == PICTURE_PNG ? encode_png(image, &request->cancelled, &size)
                                         : encode_jpeg(image, quality, &request->cancelled, &size);
    if (!request_keep(request, data))
        return;
    MsgpackWriter *result = &request->result;
    write_map(result, 5 + !!image->depth + 2 * !!fields->field.numbers + !!fields->weights.numbers +
                          3 * !!fields->channels->numbers + render->job.drawing.live +
                          arg_int(&args[SCREENSHOT_GEOMETRY]));
    write_int(write_key(result, "width"), image->width);
    write_int(write_key(result, "height"), image->height);
    write_string(write_key(result, "format"),
                 METHODS[METHOD_SCREENSHOT].keys[SCREENSHOT_FORMAT].choices[format]);
    write_block(write_key(result, "data"), data, size);
    write_int(write_key(result, "frame"), (int64_t)render->presented.number);
    write_plane(result, "depth", image, (PixelNumbers){image->depth, false});
    write_plane(result, "field", image, fields->field);
    write_plane(result, "weights", image, fields->weights);
    for (int i = 0; i < 3; i++)
        write_plane(result, (const char *[]){"_red", "_green", "_blue"}[i], image,
                    fields->channels[i]);
    if (fields->field.numbers)
        write_number(write_key(result, "pixel_area"), fields->pixel_area);
    if (arg_int(&args[SCREENSHOT_GEOMETRY]))
        write_geometry(write_key(result, "_geometry"), render->job.drawing.frame, fields);
    if (render->job.drawing.live)
        write_bool(write_key(result, "sampled"), render->job.stats.sampled);
}

static void drawn(Request *request) {
    const RenderRequest *render = request->task;
    if (!render->past)
        seat_present(render->seat, &render->presented);
    request_work(request, arg_int(&request_args(request)[SCREENSHOT_FORMAT]) != PICTURE_RGBA,
                 encode, NULL);
}

static OverlayLevel overlay_level_for(const Seat *seat, int overlay) {
    bool interactive = seat->sent_input || subscribes(seat->subscriber, EVENT_CHANGED);
    if (overlay == OVERLAID_ALL)
        return interactive ? OVERLAY_LEVEL_CONTROLS : OVERLAY_LEVEL_HUD;
    return overlay == OVERLAID_HUD      ? OVERLAY_LEVEL_TOOLTIP
           : overlay == OVERLAID_FIGURE ? OVERLAY_LEVEL_FIGURE
                                        : OVERLAY_LEVEL_NONE;
}

static bool take_underlay(Request *request, RenderRequest *render) {
    const Arg *pixels = &request_args(request)[SCREENSHOT_PIXELS];
    const size_t area = (size_t)render->viewport.width * (size_t)render->viewport.height;
    render->job.underlay = arg_given(pixels) ? pixels->text.data : NULL;
    return !arg_given(pixels) || pixels->text.size == area * sizeof(uint32_t) ||
           INVALID(request_error(request), "_pixels: expected 4 bytes for each pixel");
}

void request_screenshot(Request *request) {
    const Arg *args = request_args(request), *camera = &args[SCREENSHOT_CAMERA];
    const Arg *field = &args[SCREENSHOT_FIELD];
    RenderRequest render = {
        .seat = request->seat,
        .viewport = {.scale = args[SCREENSHOT_SCALE].number[0],
                     .overlay =
                         overlay_level_for(request->seat, arg_int(&args[SCREENSHOT_OVERLAY])),
                     .hides_ticks = !arg_int(&args[SCREENSHOT_TICKS]),
                     .hides_guides = !arg_int(&args[SCREENSHOT_GUIDES])},
        .job.drawing = {.supersample = arg_int(&args[SCREENSHOT_SUPERSAMPLE]),
                        .depth = arg_int(&args[SCREENSHOT_DEPTH]),
                        .live = arg_int(&args[SCREENSHOT_DRAFT])},
        .camera = arg_given(camera) ? camera->keys : NULL,
        .look = arg_given(&args[SCREENSHOT_LOOK]) ? &args[SCREENSHOT_LOOK] : NULL,
        .field = arg_given(field) ? field->text : (Text){0}};
    if (arg_given(&args[SCREENSHOT_STEP]) &&
        !(render.past = request_scene(request, &args[SCREENSHOT_STEP])))
        return;
    if (request_picture_size(request, &args[SCREENSHOT_SIZE], &render.viewport.width,
                             &render.viewport.height) &&
        take_underlay(request, &render))
        request_render(request, &render, drawn);
}
