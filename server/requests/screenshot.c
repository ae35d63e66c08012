// `screenshot`.
#include "server/requests/handlers.h"

#include "renderer/image/encode.h"

static void release_picture(void *picture) {
    job_clear(&((Picture *)picture)->job);
}

static void end_drawing(Picture *picture) {
    Request *request = picture->order.context;
    *request_error(request) = picture->error;
    request_step(request, picture->job.drawn ? request->next : NULL);
}

void request_draw(Request *request, Seat *seat, PictureOrder order, RequestStep next) {
    Picture *picture = request->task =
        request_keep(request, mem_object(sizeof *picture, release_picture));
    if (!picture)
        return;
    order.done = end_drawing;
    order.context = request;
    request_wait(request, next);
    picture_request(picture, seat, &order);
}

static void write_plane(MsgpackWriter *result, const char *key, const Image *image,
                        PixelNumbers plane) {
    if (plane.numbers)
        write_typed(write_key(result, key), plane.doubles ? "f8" : "f4", (size_t)image->height,
                    (size_t)image->width, plane.numbers);
}

static void encode(Request *request) {
    const Picture *picture = request->task;
    const Image *image = &picture->job.image;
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
                          picture->order.draft);
    write_int(write_key(result, "width"), image->width);
    write_int(write_key(result, "height"), image->height);
    write_string(write_key(result, "format"),
                 METHODS[METHOD_SCREENSHOT].keys[SCREENSHOT_FORMAT].choices[format]);
    write_block(write_key(result, "data"), data, size);
    write_int(write_key(result, "frame"), (int64_t)picture->showing.number);
    write_plane(result, "depth", image, (PixelNumbers){image->depth, false});
    write_plane(result, "field", image, fields->field);
    write_plane(result, "weights", image, fields->weights);
    if (fields->field.numbers)
        write_number(write_key(result, "pixel_area"), fields->pixel_area);
    if (picture->order.draft)
        write_bool(write_key(result, "sampled"), picture->job.stats.sampled);
}

static void drawn(Request *request) {
    picture_shown(request->task);
    request_work(request, arg_int(&request_args(request)[SCREENSHOT_FORMAT]) != PICTURE_RGBA,
                 encode, NULL);
}

static OverlayLevel overlay_level_for(const Seat *seat, int overlay) {
    bool steers = seat->sent_input || subscribes(seat->subscriber, EVENT_CHANGED);
    if (overlay == OVERLAID_ALL)
        return steers ? OVERLAY_LEVEL_CONTROLS : OVERLAY_LEVEL_HUD;
    return overlay == OVERLAID_HUD      ? OVERLAY_LEVEL_TIP
           : overlay == OVERLAID_FIGURE ? OVERLAY_LEVEL_FIGURE
                                        : OVERLAY_LEVEL_NONE;
}

void request_screenshot(Request *request, Seat *seat) {
    const Arg *args = request_args(request), *camera = &args[SCREENSHOT_CAMERA];
    const Arg *field = &args[SCREENSHOT_FIELD];
    PictureOrder order = {.supersample = arg_int(&args[SCREENSHOT_SUPERSAMPLE]),
                          .scale = args[SCREENSHOT_SCALE].number[0],
                          .overlay_level =
                              overlay_level_for(seat, arg_int(&args[SCREENSHOT_OVERLAY])),
                          .depth = arg_int(&args[SCREENSHOT_DEPTH]),
                          .draft = arg_int(&args[SCREENSHOT_DRAFT]),
                          .omits_guides = !arg_int(&args[SCREENSHOT_GUIDES]),
                          .camera = arg_given(camera) ? camera->keys : NULL,
                          .field = arg_given(field) ? field->text : (Text){0}};
    if (request_picture_size(request, &seat->registry->live->scene, &args[SCREENSHOT_SIZE],
                             &order.width, &order.height))
        request_draw(request, seat, order, drawn);
}
