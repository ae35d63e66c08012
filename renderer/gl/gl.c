// The gl back end: runs a plan's passes into a target on the GPU.
#include "base/log.h"
#include "renderer/gl/check.h"
#include "renderer/gl/density.h"
#include "renderer/gl/draws.h"
#include "renderer/gl/effects.h"
#include "renderer/gl/target.h"
#include "renderer/primitives/kind.h"
#include "renderer/surface/context.h"
#include "renderer/surface/egl.h"

#include <stdlib.h>

// On the basic path, counting more rows than this would cost more than drawing them.
enum { MOST_COUNTED = 32768 };

typedef struct Gl {
    Backend backend;
    Egl egl;
    Gpu gpu;
    GpuTarget target;
    Draws draws;
    GpuEffects effects;
    GpuDensity density;
} Gl;

static bool run_pass(Gl *gl, const Plan *plan, const Pass *pass) {
    if (pass->kind == PASS_EFFECTS)
        return gpu_effects_apply(&gl->effects, &gl->gpu, &gl->target, plan, pass);
    if (pass->kind == PASS_DENSITY)
        return gpu_density_draw(&gl->density, &gl->draws, &gl->target, plan, pass);
    target_begin_pass(&gl->target, pass);
    return draws_pass(&gl->draws, plan, pass) && target_end_pass(&gl->target, &gl->gpu, plan, pass);
}

static size_t count_in_span(const Plan *plan, const Span *span) {
    if (plan->rows > MOST_COUNTED) {
        const Chunk *chunk = sprites_chunk(span->item->now.sprites, COLUMN_POSITION, span->first);
        return span->rows - (chunk ? chunk->summary.non_finite : 0);
    }
    size_t shown = 0;
    Marks marks;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->mark(&marks, span, first, count);
        for (size_t i = 0; i < count; i++)
            shown += marks.shown[i] != 0;
    }
    return shown;
}

static size_t count_shown(const Gl *gl, const Plan *plan) {
    GLuint shown = 0;
    if (gl->gpu.path > PATH_BASIC) {
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glBindBuffer(GL_COPY_READ_BUFFER, gl->draws.shown.name);
        glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof shown, &shown);
        return shown;
    }
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Span *span = &plan->spans.items[i];
        if (item_counts(span->item) && span->item->part == PART_ROWS)
            shown += count_in_span(plan, span);
    }
    return shown;
}

static void release_memory(Gl *gl) {
    draws_clear(&gl->draws);
    gpu_release_all(&gl->gpu);
    gpu_check(&gl->gpu);
}

static bool gl_draw(Backend *backend, const Plan *plan, DrawStats *stats) {
    Gl *gl = (Gl *)backend;
    gl->gpu.trouble = NULL;
    bool ok = target_begin(&gl->target, &gl->gpu, plan) && draws_begin(&gl->draws, plan);
    for (size_t i = 0; ok && i < plan->passes.count; i++)
        ok = run_pass(gl, plan, &plan->passes.items[i]);
    ok = ok && target_end(&gl->target, &gl->gpu, plan);
    if (ok) {
        glFlush();
        stats->sprites = count_shown(gl, plan);
        stats->draw_calls = gl->draws.calls;
        stats->upload_bytes =
            gl->draws.supply.shelf.columns.sent_bytes + gl->draws.order.sent_bytes;
        glFinish();
    }
    backend->lost = context_lost();
    if (ok && !backend->lost && gpu_check(&gl->gpu))
        return true;
    backend->trouble = gl->gpu.trouble;
    if (backend->trouble || !drawing_cancelled(&plan->drawing))
        release_memory(gl);
    return false;
}

// The shaders draw upside down, so GL's first row is the picture's top.
static bool gl_read(Backend *backend, const Plan *plan, Image *image) {
    Gl *gl = (Gl *)backend;
    if (!image_init(image, plan->frame->width, plan->frame->height, plan->drawing.depth))
        return false;
    gpu_draw_into(target_picture(&gl->target, plan), NULL);
    glReadPixels(0, 0, image->width, image->height, GL_RGBA, GL_UNSIGNED_BYTE, image->pixels);
    if (image->depth) {
        gpu_draw_into(target_distances(&gl->target, plan), NULL);
        glReadPixels(0, 0, image->width, image->height, GL_RED, GL_FLOAT, image->depth);
    }
    return gpu_check(&gl->gpu) && densities_read(&gl->density.state, plan, image);
}

static void leave_path(Gl *gl) {
    draws_clear(&gl->draws);
    gpu_finish(&gl->gpu);
}

static void gl_destroy(Backend *backend) {
    Gl *gl = (Gl *)backend;
    leave_path(gl);
    gpu_density_finish(&gl->density);
    egl_finish(&gl->egl);
    mem_release(gl);
}

static bool setting_is(const char *value) {
    const char *setting = getenv("SPRITECAST_GL_PATH");
    return setting && !strcmp(setting, value);
}

static void enter_path(Gl *gl, Path most) {
    gpu_init(&gl->gpu, most, context_is_software());
    draws_init(&gl->draws, &gl->gpu);
}

// Takes the best path that draws the check's scene as the cpu back end does. Later back ends of the
// process have the same driver, and need no check.
static bool choose_path(Gl *gl) {
    static const char *const NAMES[] = {[PATH_BASIC] = "OpenGL 3.3",
                                        [PATH_COMPUTE] = "compute shaders",
                                        [PATH_WIDE] = "64-bit atomics"};
    static bool checked;
    static Path passed;
    enter_path(gl, checked ? passed : setting_is("basic") ? PATH_BASIC : PATH_WIDE);
    while (!checked) {
        passed = gl->gpu.path;
        gl->draws.eager = true;
        checked = check_backend(&gl->backend);
        if (checked || passed == PATH_BASIC)
            break;
        log_line("the GL driver fails a check with %s; stepping down to %s", NAMES[passed],
                 NAMES[passed - 1]);
        leave_path(gl);
        enter_path(gl, passed - 1);
    }
    gl->draws.eager = setting_is("eager");
    return checked;
}

Backend *gl_backend_create(const GlOptions *options, bool hardware_only, Error *error) {
    Gl *gl = mem_zalloc(sizeof *gl);
    if (!gl)
        error_set_no_memory(error);
    if (!gl || !egl_init(&gl->egl, hardware_only, options->gpu, error)) {
        mem_release(gl);
        return NULL;
    }
    gl->backend = (Backend){.draw = gl_draw, .read = gl_read, .destroy = gl_destroy};
    context_prepare();
    if (choose_path(gl))
        return &gl->backend;
    gl_destroy(&gl->backend);
    error_set(error, ERROR_UNSUPPORTED, "no usable OpenGL: the driver draws a test scene wrongly");
    return NULL;
}
