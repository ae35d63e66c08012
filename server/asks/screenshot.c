// `screenshot`.
#include "server/asks/questions.h"

#include "renderer/image/encode.h"

static void release_picture(void *picture) {
    shot_clear(&((Picture *)picture)->shot);
}

static void end_drawing(Picture *picture) {
    Ask *ask = picture->order.context;
    *ask_error(ask) = picture->error;
    ask_step(ask, picture->shot.drawn ? ask->next : NULL);
}

void ask_draw(Ask *ask, Seat *seat, PictureOrder order, AskStep next) {
    Picture *picture = ask->task = ask_keep(ask, mem_object(sizeof *picture, release_picture));
    if (!picture)
        return;
    order.done = end_drawing;
    order.context = ask;
    ask_wait(ask, next);
    picture_request(picture, seat, &order);
}

static void write_plane(Writer *result, const char *key, const Image *image, PixelNumbers plane) {
    if (plane.numbers)
        write_typed(write_key(result, key), plane.doubles ? "f8" : "f4", (size_t)image->height,
                    (size_t)image->width, plane.numbers);
}

static void encode(Ask *ask) {
    const Picture *picture = ask->task;
    const Image *image = &picture->shot.image;
    const Fields *fields = &image->fields;
    const Arg *args = ask_args(ask);
    int format = arg_int(&args[SCREENSHOT_FORMAT]), quality = arg_int(&args[SCREENSHOT_QUALITY]);
    size_t size = image_area(image) * sizeof *image->pixels;
    void *data = format == PICTURE_RGBA  ? mem_retain(image->pixels)
                 : format == PICTURE_PNG ? encode_png(image, &ask->cancelled, &size)
                                         : encode_jpeg(image, quality, &ask->cancelled, &size);
    if (!ask_keep(ask, data))
        return;
    Writer *result = &ask->result;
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
        write_bool(write_key(result, "sampled"), picture->shot.stats.sampled);
}

static void drawn(Ask *ask) {
    picture_shown(ask->task);
    ask_work(ask, arg_int(&ask_args(ask)[SCREENSHOT_FORMAT]) != PICTURE_RGBA, encode, NULL);
}

static Dress dress_for(const Seat *seat, int overlay) {
    bool steers = seat->sent_input || subscribes(seat->subscriber, EVENT_CHANGED);
    if (overlay == OVERLAID_ALL)
        return steers ? DRESS_CONTROLS : DRESS_HUD;
    return overlay == OVERLAID_HUD      ? DRESS_TIP
           : overlay == OVERLAID_FIGURE ? DRESS_FIGURE
                                        : DRESS_NONE;
}

void ask_screenshot(Ask *ask, Seat *seat) {
    const Arg *args = ask_args(ask), *camera = &args[SCREENSHOT_CAMERA];
    const Arg *field = &args[SCREENSHOT_FIELD];
    PictureOrder order = {.supersample = arg_int(&args[SCREENSHOT_SUPERSAMPLE]),
                          .scale = args[SCREENSHOT_SCALE].number[0],
                          .dress = dress_for(seat, arg_int(&args[SCREENSHOT_OVERLAY])),
                          .depth = arg_int(&args[SCREENSHOT_DEPTH]),
                          .draft = arg_int(&args[SCREENSHOT_DRAFT]),
                          .omits_guides = !arg_int(&args[SCREENSHOT_GUIDES]),
                          .camera = arg_given(camera) ? camera->keys : NULL,
                          .field = arg_given(field) ? field->text : (Text){0}};
    if (ask_picture_size(ask, &seat->hall->world->scene, &args[SCREENSHOT_SIZE], &order.width,
                         &order.height))
        ask_draw(ask, seat, order, drawn);
}
