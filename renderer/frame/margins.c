#include "renderer/frame/margins.h"

void view_init_within(View *view, const Camera *camera, int width, int height, Margins margins) {
    view_init(view, camera, plot_width(margins, width), plot_height(margins, height));
    view->center[0] += margins.left;
    view->center[1] += margins.top;
}

// Replaces a plane of items of this size, unless it is NULL or memory runs out.
static bool pad_plane(void *address, const Image *image, Margins margins, const void *empty,
                      size_t size) {
    char *plane;
    memcpy(&plane, address, sizeof plane);
    if (!plane)
        return true;
    const size_t inner = (size_t)image->width * size, left = (size_t)margins.left * size;
    const size_t right = (size_t)margins.right * size, pitch = left + inner + right;
    const int height = margins.top + image->height + margins.bottom;
    char *padded = mem_alloc(pitch * (size_t)height);
    if (!padded)
        return false;
    for (size_t at = 0; at < pitch; at += size)
        memcpy(padded + at, empty, size);
    for (int row = height - 1; row >= 0; row--) { // the first is the pattern for the others
        char *to = padded + (size_t)row * pitch;
        const int own = row - margins.top;
        if (row)
            memcpy(to, padded, pitch);
        if (own >= 0 && own < image->height)
            memcpy(to + left, plane + (size_t)own * inner, inner);
    }
    mem_release(plane);
    memcpy(address, &padded, sizeof padded);
    return true;
}

static bool pad_numbers(PixelNumbers *plane, const Image *image, Margins margins, double empty) {
    return plane->doubles
               ? pad_plane(&plane->numbers, image, margins, &empty, sizeof(double))
               : pad_plane(&plane->numbers, image, margins, &(float){(float)empty}, sizeof(float));
}

bool image_add_margins(Image *image, Margins margins, uint32_t color) {
    Fields *fields = &image->fields;
    for (int i = 0; i < 3; i++)
        if (!pad_numbers(&fields->channels[i], image, margins, NAN))
            return false;
    if (!pad_plane(&image->pixels, image, margins, &color, sizeof color) ||
        !pad_plane(&image->depth, image, margins, &(float){INFINITY}, sizeof(float)) ||
        !pad_numbers(&fields->field, image, margins, fields->weights.numbers ? NAN : 0) ||
        !pad_numbers(&fields->weights, image, margins, 0))
        return false;
    image->width += margins.left + margins.right;
    image->height += margins.top + margins.bottom;
    return true;
}
