// The gl back end: draws a plan's passes into a framebuffer, and reads it back.
#include "base/color.h"
#include "renderer/gl/draws.h"
#include "renderer/primitives/quad/quad.h"
#include "renderer/surface/egl.h"

// Past this many rows, counting those in view would cost more than drawing them on a GPU.
enum { MOST_COUNTED = 32768 };

typedef struct Gl {
    Backend backend;
    Egl egl;
    Caches caches;
    Draws draws;
    Image drawn;
    GLuint color, depth; // renderbuffers
    int width, height;   // theirs, or 0
    GLint largest[2];
} Gl;

static void init_framebuffer(Gl *gl) {
    GLuint framebuffer;
    GLint side;
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, gl->largest);
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &side);
    for (int i = 0; i < 2; i++)
        gl->largest[i] = MIN(gl->largest[i], side);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &gl->color);
    glGenRenderbuffers(1, &gl->depth);
    glDisable(GL_DITHER);
    glDepthFunc(GL_LEQUAL);
}

static void attach(GLuint renderbuffer, GLenum attachment, GLenum format, const Plan *plan) {
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, format, plan->width, plan->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

static bool fit_framebuffer(Gl *gl, const Plan *plan) {
    if (plan->width == gl->width && plan->height == gl->height)
        return true;
    attach(gl->color, GL_COLOR_ATTACHMENT0, GL_RGBA8, plan);
    attach(gl->depth, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, plan);
    glViewport(0, 0, plan->width, plan->height);
    gl->width = plan->width;
    gl->height = plan->height;
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static void clear_color(uint32_t background) {
    GLfloat rgba[4];
    for (int i = 0; i < 4; i++)
        rgba[i] = (float)color_channel(color_premultiply(background), i) / 255;
    glClearBufferfv(GL_COLOR, 0, rgba);
}

// Opaque sprites come first in their pass. Without any, its depth buffer is not needed.
static void set_blend(Blend blend, bool starts_pass) {
    bool opaque = blend == BLEND_OPAQUE;
    glDepthMask(opaque);
    if (opaque)
        glClear(GL_DEPTH_BUFFER_BIT); // to 1, whose bits are KEY_CLEAR
    if (starts_pass)
        (opaque ? glEnable : glDisable)(GL_DEPTH_TEST);
    (opaque ? glDisable : glEnable)(GL_BLEND);
    glBlendFunc(GL_ONE, blend == BLEND_ALPHA ? GL_ONE_MINUS_SRC_ALPHA : GL_ONE);
}

static bool read_depth(Image *image, const Layer *pass) {
    uint32_t *keys = mem_alloc(image_area(image) * sizeof *keys);
    if (!keys)
        return false;
    glReadPixels(0, 0, image->width, image->height, GL_DEPTH_COMPONENT, GL_FLOAT, keys);
    for (size_t i = 0; i < image_area(image); i++)
        if (keys[i] != KEY_CLEAR)
            image->depth[i] = layer_distance(pass, keys[i]);
    mem_release(keys);
    return true;
}

static bool draw_spans(Gl *gl, const Plan *plan, Parameters *parameters, Image *image,
                       DrawStats *stats) {
    const Span *spans = plan->spans.items;
    clear_color(plan->frame->setting.background);
    for (size_t i = 0; image->depth && i < image_area(image); i++)
        image->depth[i] = INFINITY;
    for (size_t first = 0, end = 0; first < plan->spans.count; first = end) {
        const Item *item = spans[first].item;
        while (end < plan->spans.count && spans[end].item->layer == item->layer &&
               spans[end].item->blend == item->blend)
            end++;
        set_blend(item->blend, !first || spans[first - 1].item->layer != item->layer);
        if (!draws_issue(&gl->draws, plan, parameters, first, end, stats))
            return false;
        if (image->depth && item->blend == BLEND_OPAQUE &&
            !read_depth(image, &plan->layers.items[item->layer]))
            return false;
    }
    return true;
}

static size_t count_in_span(const Plan *plan, const Span *span) {
    if (plan->rows > MOST_COUNTED) {
        const Chunk *chunk = sprites_chunk(span->item->now.sprites, COLUMN_POSITION, span->first);
        return span->rows - (chunk ? chunk->summary.non_finite : 0);
    }
    size_t shown = 0;
    for (size_t row = 0; row < span->rows; row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        Pose pose;
        Quad quad;
        pose_whole(&pose, span, row, count);
        for (size_t i = 0; i < count; i++)
            shown += quad_make(&quad, span->item, &pose, i, plan->width, plan->height);
    }
    return shown;
}

// Takes all pending errors. Running out of memory is the only one to expect.
static bool no_errors(void) {
    int errors = 0;
    while (errors < 16 && glGetError() != GL_NO_ERROR) // a lost context may never run dry
        errors++;
    return !errors;
}

static void forget_storage(Gl *gl) {
    heap_clear(&gl->caches.records);
    heap_clear(&gl->caches.sheets);
    gl->width = gl->height = 0;
    gl->draws.quad_count = 0;
    no_errors();
}

static bool gl_draw(Backend *backend, const Plan *plan, DrawStats *stats) {
    Gl *gl = (Gl *)backend;
    Image *image = &gl->drawn;
    image_finish(image);
    if (plan->width > gl->largest[0] || plan->height > gl->largest[1] ||
        !image_init(image, plan->width, plan->height, plan->drawing.depth))
        return false;
    Parameters *parameters = mem_alloc(plan->spans.count * sizeof *parameters);
    gl->caches.records.sent_bytes = 0;
    bool ok = parameters && fit_framebuffer(gl, plan) &&
              parameters_fill(parameters, plan, &gl->caches) && no_errors() &&
              draw_spans(gl, plan, parameters, image, stats);
    mem_release(parameters);
    if (ok) {
        glFlush(); // the driver draws while this thread counts
        stats->upload_bytes += gl->caches.records.sent_bytes;
        for (size_t i = 0; i < plan->spans.count; i++)
            if (item_counts(plan->spans.items[i].item))
                stats->sprites += count_in_span(plan, &plan->spans.items[i]);
        // The shader draws upside down, so GL's first row is the picture's top.
        glReadPixels(0, 0, image->width, image->height, GL_RGBA, GL_UNSIGNED_BYTE, image->pixels);
    }
    if (ok && no_errors())
        return true;
    forget_storage(gl);
    return false;
}

static bool gl_read(Backend *backend, const Plan *plan, Image *image) {
    Gl *gl = (Gl *)backend;
    *image = gl->drawn;
    gl->drawn = (Image){0};
    return plan->supersample == 1 || image_reduce(image, plan->supersample);
}

static void gl_destroy(Backend *backend) {
    Gl *gl = (Gl *)backend;
    image_finish(&gl->drawn);
    forget_storage(gl);
    egl_finish(&gl->egl);
    mem_release(gl);
}

Backend *gl_backend_create(bool hardware_only, Error *error) {
    Gl *gl = mem_zalloc(sizeof *gl);
    if (!gl)
        error_set_no_memory(error);
    if (!gl || !egl_init(&gl->egl, hardware_only, error)) {
        mem_release(gl);
        return NULL;
    }
    gl->backend = (Backend){gl_draw, gl_read, gl_destroy};
    init_framebuffer(gl);
    heap_init(&gl->caches.records, UNIT_RECORDS, sizeof(Texel));
    heap_init(&gl->caches.sheets, UNIT_SHEETS, sizeof(uint32_t));
    if (draws_init(&gl->draws, error))
        return &gl->backend;
    gl_destroy(&gl->backend);
    return NULL;
}
