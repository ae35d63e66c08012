#include "renderer/gl/transfer.h"

#include "renderer/surface/shared.h"

#include <string.h>

enum { PIXELS_AT = 256 }; // in the buffer, as drivers like their rows aligned

static void copy_to_slide(Slide *slide, const GpuImage *picture) {
    gpu_draw_into(picture, NULL);
    if (!slide->texture)
        glGenTextures(1, &slide->texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, slide->texture);
    if (slide->width != picture->width || slide->height != picture->height) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, picture->width, picture->height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, picture->width, picture->height);
    glBindTexture(GL_TEXTURE_2D, 0);
    slide->width = picture->width;
    slide->height = picture->height;
}

// The shaders draw upside down, so GL's first row is the picture's top.
static void copy_to_buffer(const Transfer *transfer, size_t offset, const GpuImage *image,
                           GLenum layout, GLenum type) {
    gpu_draw_into(image, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, transfer->buffer.name);
    glReadPixels(0, 0, image->width, image->height, layout, type,
                 (void *)offset); // NOLINT(performance-no-int-to-ptr)
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void copy_count(const Transfer *transfer, const GpuBuffer *shown) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, shown->name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, transfer->buffer.name);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, sizeof(GLuint));
}

static size_t plane_size(const Image *image) {
    return image_area(image) * sizeof(uint32_t);
}

bool transfer_begin(Transfer *transfer, Gpu *gpu, const GpuTarget *target, const Plan *plan,
                    const GpuBuffer *shown, Delivery *delivery) {
    Image *image = delivery->image;
    const bool wanted = delivery->destination != TO_NOWHERE;
    if (wanted && !image_init(image, plan->frame->width, plan->frame->height, plan->drawing.depth))
        return false;
    transfer->counted = shown;
    transfer->has_pixels = wanted && !delivery->slide;
    transfer->buffer.for_reading = true;
    size_t planes = transfer->has_pixels ? 1 + plan->drawing.depth : 0;
    size_t size = PIXELS_AT + planes * plane_size(image);
    // Frames without pixels often take turns with others, so they leave the buffer as it is.
    if ((planes || !transfer->buffer.name) && !buffer_reserve(gpu, &transfer->buffer, 0, size))
        return false;
    if (shown)
        copy_count(transfer, shown);
    if (planes > 0)
        copy_to_buffer(transfer, PIXELS_AT, target_picture(target, plan), GL_RGBA,
                       GL_UNSIGNED_BYTE);
    if (planes > 1)
        copy_to_buffer(transfer, PIXELS_AT + plane_size(image), target_distances(target, plan),
                       GL_RED, GL_FLOAT);
    if (delivery->slide)
        copy_to_slide(delivery->slide, target_picture(target, plan));
    transfer->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    // A software driver has no time of its own, and the next frame would only hold this one up.
    (gpu->software && !gpu->eager ? glFinish : glFlush)();
    if (delivery->slide)
        memset(image->pixels, 0, plane_size(image));
    return gpu_check(gpu);
}

bool transfer_wait(const Transfer *transfer, double seconds) {
    return glClientWaitSync(transfer->fence, 0, (GLuint64)(seconds * 1e9)) != GL_TIMEOUT_EXPIRED;
}

void transfer_drop(Transfer *transfer) {
    glDeleteSync(transfer->fence);
    transfer->fence = NULL;
}

bool transfer_end(Transfer *transfer, Gpu *gpu, Delivery *delivery) {
    Image *image = delivery->image;
    while (!transfer_wait(transfer, 1))
        continue;
    transfer_drop(transfer);
    if (!transfer->buffer.name)
        return false;
    glBindBuffer(GL_COPY_READ_BUFFER, transfer->buffer.name);
    const char *bytes = glMapBuffer(GL_COPY_READ_BUFFER, GL_READ_ONLY);
    if (!bytes)
        return false;
    GLuint shown;
    memcpy(&shown, bytes, sizeof shown);
    if (transfer->counted)
        delivery->stats->sprites = shown;
    if (transfer->has_pixels)
        memcpy(image->pixels, bytes + PIXELS_AT, plane_size(image));
    if (transfer->has_pixels && image->depth)
        memcpy(image->depth, bytes + PIXELS_AT + plane_size(image), plane_size(image));
    return glUnmapBuffer(GL_COPY_READ_BUFFER) && gpu_check(gpu);
}
