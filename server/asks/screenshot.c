// `screenshot`.
#include "server/asks/asks.h"

enum { FORMAT_PNG, FORMAT_JPEG, FORMAT_RGBA };

bool picture_size(Client *client, const Arg *size, int *width, int *height) {
    *width = arg_given(size) ? (int)size->number[0] : client->server->scene.width;
    *height = arg_given(size) ? (int)size->number[1] : client->server->scene.height;
    return *width * *height <= LIMIT_PIXELS ||
           FAIL(client_error(client), ERROR_LIMIT_EXCEEDED,
                "size: %d x %d pixels, but the limit is %d in all", *width, *height, LIMIT_PIXELS);
}

static void encode(Client *client) {
    const Image *image = &client->shot.image;
    int format = arg_int(&client_args(client)[SCREENSHOT_FORMAT]);
    size_t size = image_area(image) * sizeof *image->pixels;
    void *data =
        format == FORMAT_RGBA ? mem_retain(image->pixels)
        : format == FORMAT_PNG
            ? image_encode_png(image, &size)
            : image_encode_jpeg(image, arg_int(&client_args(client)[SCREENSHOT_QUALITY]), &size);
    if (!client_keep(client, data))
        return;
    Writer *result = &client->result;
    write_map(result, image->depth ? 5 : 4);
    write_int(write_key(result, "width"), image->width);
    write_int(write_key(result, "height"), image->height);
    write_string(write_key(result, "format"),
                 METHODS[METHOD_SCREENSHOT].keys[SCREENSHOT_FORMAT].choices[format]);
    write_block(write_key(result, "data"), data, size);
    if (image->depth)
        write_typed(write_key(result, "depth"), "f4", (size_t)image->height, (size_t)image->width,
                    image->depth);
}

static void drawn(Client *client) {
    Shot *shot = &client->shot;
    client->seen_version = shot->version;
    client->seen_animated = shot->animated;
    client->told_of_change = false;
    if (shot->with_overlay && client->events >> EVENT_CHANGED & 1)
        showing_set(&client->showing, shot);
    client_work(client, arg_int(&client_args(client)[SCREENSHOT_FORMAT]) != FORMAT_RGBA, encode,
                NULL);
}

void ask_screenshot(Client *client) {
    const Arg *args = client_args(client);
    Shot shot = {.supersample = arg_int(&args[SCREENSHOT_SUPERSAMPLE]),
                 .depth = arg_int(&args[SCREENSHOT_DEPTH]),
                 .with_overlay = arg_int(&args[SCREENSHOT_OVERLAY]),
                 .interactive = client->sent_input || client->events >> EVENT_CHANGED & 1};
    if (!picture_size(client, &args[SCREENSHOT_SIZE], &shot.width, &shot.height))
        return;
    client->shot = shot;
    client_draw(client, drawn);
}
