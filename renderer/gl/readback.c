#include "renderer/gl/readback.h"

#include "renderer/surface/shared_context.h"

#include <string.h>

enum { PIXELS_AT = 256 }; // in the buffer, as drivers like their rows aligned

static void copy_to_shared_texture(SharedTexture *shared_texture, const GlTexture *picture) {
    bind_framebuffer(picture, NULL);
    if (!shared_texture->texture)
        glGenTextures(1, &shared_texture->texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, shared_texture->texture);
    if (shared_texture->width != picture->width || shared_texture->height != picture->height) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, picture->width, picture->height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, picture->width, picture->height);
    glBindTexture(GL_TEXTURE_2D, 0);
    shared_texture->width = picture->width;
    shared_texture->height = picture->height;
}

// The shaders draw upside down, so GL's first row is the picture's top.
static void copy_to_buffer(const GlBuffer *buffer, size_t offset, const GlTexture *texture) {
    const bool color = texture->format == GL_RGBA8;
    bind_framebuffer(texture, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    glReadPixels(0, 0, texture->width, texture->height, color ? GL_RGBA : GL_RED,
                 color ? GL_UNSIGNED_BYTE : GL_FLOAT,
                 (void *)offset); // NOLINT(performance-no-int-to-ptr)
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void copy_count(const GlBuffer *buffer, const GlBuffer *visible_count) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, visible_count->name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, sizeof(GLuint));
}

static size_t plane_size(const Image *image) {
    return image_area(image) * sizeof(uint32_t);
}

static bool reads_pixels(const RenderJob *job) {
    return job->destination != TO_NOWHERE && !job->shared_texture;
}

bool readback_begin(GlBuffer *buffer, GlDevice *device, const RenderTarget *target,
                    const Plan *plan, const GlBuffer *visible_count, RenderJob *job) {
    Image *image = &job->image;
    if (job->destination != TO_NOWHERE &&
        !image_init(image, plan->frame->width, plan->frame->height, plan->drawing.depth))
        return false;
    const bool reduced = plan->supersample > 1;
    const GlTexture *picture = reduced ? &target->reduced_color : &target->color;
    buffer->for_reading = true;
    size_t planes = reads_pixels(job) ? 1 + plan->drawing.depth : 0;
    size_t size = PIXELS_AT + planes * plane_size(image);
    // Frames without pixels often take turns with others, so they leave the buffer as it is.
    if ((planes || !buffer->name) && !buffer_reserve(device, buffer, 0, size))
        return false;
    if (device->path > PATH_BASIC)
        copy_count(buffer, visible_count);
    if (planes > 0)
        copy_to_buffer(buffer, PIXELS_AT, picture);
    if (planes > 1)
        copy_to_buffer(buffer, PIXELS_AT + plane_size(image),
                       reduced ? &target->reduced_distance : &target->distance);
    if (job->shared_texture)
        copy_to_shared_texture(job->shared_texture, picture);
    job->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    // A software driver has no time of its own, and the next frame would only hold this one up.
    (acts_as_software(device) ? glFinish : glFlush)();
    if (job->shared_texture)
        memset(image->pixels, 0, plane_size(image));
    return device_check(device);
}

bool readback_wait(const RenderJob *job, double seconds) {
    return glClientWaitSync(job->fence, 0, (GLuint64)(seconds * 1e9)) != GL_TIMEOUT_EXPIRED;
}

bool readback_end(const GlBuffer *buffer, GlDevice *device, RenderJob *job) {
    Image *image = &job->image;
    while (!readback_wait(job, 1))
        continue;
    if (!buffer->name)
        return false;
    glBindBuffer(GL_COPY_READ_BUFFER, buffer->name);
    const char *bytes = glMapBuffer(GL_COPY_READ_BUFFER, GL_READ_ONLY);
    if (!bytes)
        return false;
    GLuint shown;
    memcpy(&shown, bytes, sizeof shown);
    if (device->path > PATH_BASIC)
        job->stats.sprites = shown;
    if (reads_pixels(job))
        memcpy(image->pixels, bytes + PIXELS_AT, plane_size(image));
    if (reads_pixels(job) && image->depth)
        memcpy(image->depth, bytes + PIXELS_AT + plane_size(image), plane_size(image));
    return glUnmapBuffer(GL_COPY_READ_BUFFER) && device_check(device);
}
