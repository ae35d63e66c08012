#include "renderer/gl/device.h"

enum { MOST_GROUPS_ACROSS = 32768, MOST_ERRORS = 16, LEAST_BUDGET = 16 << 20 };

typedef struct Format {
    GLenum name, layout, type;
    size_t size;
} Format;

static const Format FORMATS[] = {
    {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {GL_R32F, GL_RED, GL_FLOAT, 4},
    {GL_RG32F, GL_RG, GL_FLOAT, 8},
    {GL_RGBA32F, GL_RGBA, GL_FLOAT, 16},
    {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
    {GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 8},
    {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16},
    {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 4},
};

static const Format *format_of(GLenum name) {
    const Format *format = FORMATS;
    while (format->name != name && format < FORMATS + COUNT_OF(FORMATS) - 1)
        format++;
    return format;
}

static GLint integer(GLenum name) {
    GLint values[4] = {0};
    glGetIntegerv(name, values);
    return values[0];
}

// A simulation may share the card, so a quarter of what is free stays free.
static size_t choose_budget(void) {
    size_t kibibytes = 0;
    if (GLAD_GL_NVX_gpu_memory_info)
        kibibytes = (size_t)integer(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
    else if (GLAD_GL_ATI_meminfo)
        kibibytes = (size_t)integer(GL_VBO_FREE_MEMORY_ATI);
    return MAX(kibibytes ? MIN(kibibytes * 768, mem_limit()) : mem_limit(), LEAST_BUDGET);
}

static GlPath best_path(void) {
    if (!GLAD_GL_VERSION_4_3 || !integer(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS))
        return PATH_BASIC;
    bool wide = GLAD_GL_NV_shader_atomic_int64 && GLAD_GL_ARB_gpu_shader_int64;
    return wide ? PATH_WIDE : PATH_COMPUTE;
}

void device_init(GlDevice *device, GlPath most, bool software) {
    GLfloat point_sizes[2];
    GLuint framebuffer, vertex_array; // the core profile needs one, though no attribute is used
    glGetFloatv(GL_POINT_SIZE_RANGE, point_sizes);
    *device = (GlDevice){
        .path = MIN(best_path(), most),
        .software = software,
        .max_texture_size = MIN(integer(GL_MAX_VIEWPORT_DIMS), integer(GL_MAX_TEXTURE_SIZE)),
        .max_point_size = (int)point_sizes[1],
        .max_texels = (size_t)integer(GL_MAX_TEXTURE_BUFFER_SIZE),
        .texture_units =
            MIN(integer(GL_MAX_TEXTURE_IMAGE_UNITS), integer(GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS)),
        .budget = choose_budget()};
    list_init(&device->buffers);
    list_init(&device->textures);
    if (device->path > PATH_BASIC) {
        GLint64 max_storage;
        glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &max_storage);
        device->max_storage = (size_t)max_storage;
        device->texture_units =
            MIN(device->texture_units, integer(GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS));
        device->early_depth = GLAD_GL_ARB_clip_control;
    }
    if (GLAD_GL_ARB_clip_control)
        glClipControl(GL_LOWER_LEFT, device->early_depth ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glDisable(GL_DITHER);
    glDepthFunc(GL_LEQUAL);
}

void device_finish(GlDevice *device) {
    device_release_all(device);
    DYN_ARRAY_FINISH(&device->programs);
}

void device_release_all(GlDevice *device) {
    LIST_EACH(link, &device->buffers) {
        buffer_release(device, CONTAINER(link, GlBuffer, link));
    }
    LIST_EACH(link, &device->textures) {
        gl_texture_release(device, CONTAINER(link, GlTexture, link));
    }
}

bool device_fail(GlDevice *device, const char *failure) {
    device->failure = failure;
    return false;
}

// Running out of memory is the only error to expect.
bool device_check(GlDevice *device) {
    int errors = 0;
    while (errors < MOST_ERRORS && glGetError() != GL_NO_ERROR) // a lost context never runs dry
        errors++;
    return !errors || device_fail(device, "the GL driver is out of memory");
}

static bool charge(GlDevice *device, size_t size) {
    if (size > device->budget - device->used)
        return device_fail(device, "it needs more than the budget of GPU memory");
    device->used += size;
    return true;
}

void buffer_release(GlDevice *device, GlBuffer *buffer) {
    if (buffer->name) { // a binding may keep the object alive, so its storage goes first
        glBindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
        glBufferData(GL_COPY_WRITE_BUFFER, 0, NULL, GL_DYNAMIC_DRAW);
    }
    glDeleteTextures(1, &buffer->texture);
    glDeleteBuffers(1, &buffer->name);
    device->used -= buffer->size;
    list_remove(&buffer->link);
    *buffer = (GlBuffer){.for_reading = buffer->for_reading};
}

static size_t most_bytes(const GlDevice *device, GLenum format) {
    return format ? device->max_texels * format_of(format)->size : SIZE_MAX;
}

static bool too_large(GlDevice *device) {
    return device_fail(device, "it is past the GL driver's limit on buffers");
}

// Some drivers keep a buffer's size in an int.
static bool bound_buffer_has_size(size_t size) {
    GLint64 actual = 0;
    glGetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &actual);
    return actual == (GLint64)size;
}

bool buffer_resize(GlDevice *device, GlBuffer *buffer, GLenum format, size_t size) {
    buffer_release(device, buffer);
    if (size > most_bytes(device, format))
        return too_large(device);
    if (!charge(device, size))
        return false;
    buffer->size = size;
    list_append(&device->buffers, &buffer->link);
    glGenBuffers(1, &buffer->name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                 buffer->for_reading ? GL_STREAM_READ : GL_DYNAMIC_DRAW);
    if (format) {
        glGenTextures(1, &buffer->texture);
        glActiveTexture(GL_TEXTURE0); // which no program samples
        glBindTexture(GL_TEXTURE_BUFFER, buffer->texture);
        glTexBuffer(GL_TEXTURE_BUFFER, format, buffer->name);
    }
    return device_check(device) && (bound_buffer_has_size(size) || too_large(device));
}

bool buffer_reserve(GlDevice *device, GlBuffer *buffer, GLenum format, size_t size) {
    enum { GRAIN = 4096, IDLE = 1 << 20 };
    if (buffer->name && size <= buffer->size && buffer->size <= 4 * size + IDLE)
        return true;
    size_t roomy = (size + size / 8) / GRAIN * GRAIN + GRAIN;
    size_t most = MIN(most_bytes(device, format), INT32_MAX);
    return size <= most ? buffer_resize(device, buffer, format, MIN(roomy, most))
                        : too_large(device);
}

void buffer_write(const GlBuffer *buffer, size_t offset, size_t size, const void *data) {
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    glBufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)offset, (GLsizeiptr)size, data);
}

void buffer_fill(const GlBuffer *buffer, size_t size, uint32_t word) {
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    glClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, 0, (GLsizeiptr)size, GL_RED_INTEGER,
                         GL_UNSIGNED_INT, &word);
}

static size_t texture_bytes(GLenum format, int width, int height) {
    return (size_t)width * (size_t)height * format_of(format)->size;
}

void gl_texture_release(GlDevice *device, GlTexture *texture) {
    glDeleteTextures(1, &texture->name);
    device->used -= texture_bytes(texture->format, texture->width, texture->height);
    list_remove(&texture->link);
    *texture = (GlTexture){0};
}

bool gl_texture_reserve(GlDevice *device, GlTexture *texture, GLenum format, int width,
                        int height) {
    if (texture->format == format && texture->width == width && texture->height == height)
        return true;
    gl_texture_release(device, texture);
    if (MAX(width, height) > device->max_texture_size)
        return device_fail(device, "it is larger than the GL driver's pictures");
    if (!charge(device, texture_bytes(format, width, height)))
        return false;
    *texture = (GlTexture){.format = format, .width = width, .height = height};
    list_append(&device->textures, &texture->link);
    glGenTextures(1, &texture->name);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, texture->name);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, format_of(format)->layout,
                 format_of(format)->type, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return device_check(device);
}

void bind_framebuffer(const GlTexture *color, const GlTexture *depth) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color->name, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D,
                           depth ? depth->name : 0, 0);
    glDrawBuffer(color->name ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    glReadBuffer(color->name ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    const GlTexture *sized = depth ? depth : color;
    glViewport(0, 0, sized->width, sized->height);
    glDisable(GL_BLEND);
    glDisable(GL_DEPTH_TEST);
}

void draw_fullscreen(void) {
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void dispatch_compute(size_t groups) {
    size_t down = (groups + MOST_GROUPS_ACROSS - 1) / MOST_GROUPS_ACROSS;
    glDispatchCompute((GLuint)MIN(groups, MOST_GROUPS_ACROSS), (GLuint)down, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                    GL_BUFFER_UPDATE_BARRIER_BIT);
}
