// The gl back end: runs a plan's passes into a target on the GPU.
#include "base/log.h"
#include "renderer/gl/compute_raster.h"
#include "renderer/gl/density_pass.h"
#include "renderer/gl/draw_batches.h"
#include "renderer/gl/readback.h"
#include "renderer/gl/render_target.h"
#include "renderer/gl/self_test.h"
#include "renderer/gl/ssao_pass.h"
#include "renderer/primitives/kind.h"
#include "renderer/surface/gl_context.h"
#include "renderer/surface/offscreen.h"
#include "renderer/surface/shared_context.h"

#include <stdlib.h>

// On the basic path, counting more rows than this would cost more than drawing them.
enum { MOST_COUNTED = 32768 };

typedef struct Gl {
    Backend backend;
    // Its context is the window's or else EGL's.
    SharedContexts *shared;
    void *shared_context;
    Offscreen offscreen;
    Gpu gpu;
    GpuTarget target;
    Draws draws;
    GpuEffects effects;
    GpuDensity density;
    Readback transfers[2];
} Gl;

static bool run_pass(Gl *gl, const Plan *plan, const Pass *pass) {
    if (pass->kind == PASS_EFFECTS)
        return gpu_effects_apply(&gl->effects, &gl->gpu, &gl->target, plan, pass);
    if (pass->kind == PASS_DENSITY)
        return gpu_density_draw(&gl->density, &gl->draws, &gl->target, plan, pass);
    target_begin_pass(&gl->target, pass);
    bool drawn = pass->kind == PASS_ALPHA ? draws_sorted(&gl->draws, &gl->target, plan, pass)
                                          : raster_pass(&gl->draws, plan, pass);
    return drawn && target_end_pass(&gl->target, &gl->gpu, plan, pass);
}

static size_t count_in_span(const Plan *plan, const Span *span) {
    if (plan->rows > MOST_COUNTED) {
        const Chunk *chunk = sprites_chunk(span->item->now.sprites, COLUMN_POSITION, span->first);
        return span->rows - (chunk ? chunk->summary.non_finite : 0);
    }
    size_t shown = 0;
    PrimitiveSetup marks;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->mark(&marks, span, first, count);
        for (size_t i = 0; i < count; i++)
            shown += marks.shown[i] != 0;
    }
    return shown;
}

// The basic path has no counter on the GPU.
static size_t count_on_cpu(const Plan *plan) {
    size_t shown = 0;
    for (size_t i = 0; i < plan->spans.count; i++) {
        const Span *span = &plan->spans.items[i];
        if (span->item->counted && span->item->part == PART_ROWS)
            shown += count_in_span(plan, span);
    }
    return shown;
}

// Passes on whether a step went well. If the GPU was at fault, all that it holds is given up.
static bool conclude(Gl *gl, bool ok) {
    gl->backend.lost |= context_lost();
    if (gl->backend.lost)
        ok = gpu_fail(&gl->gpu, "the GPU was reset");
    else if (!gpu_check(&gl->gpu))
        ok = false;
    gl->backend.trouble = gl->gpu.trouble;
    if (gl->backend.trouble) {
        draws_clear(&gl->draws);
        gpu_release_all(&gl->gpu);
        gpu_check(&gl->gpu);
    }
    gl->gpu.trouble = NULL;
    return ok;
}

static bool gl_draw(Backend *backend, const Plan *plan, DrawStats *stats) {
    Gl *gl = (Gl *)backend;
    bool ok = target_begin(&gl->target, &gl->gpu, plan) && draws_begin(&gl->draws, plan);
    for (size_t i = 0; ok && i < plan->passes.count; i++)
        ok = run_pass(gl, plan, &plan->passes.items[i]);
    if (!conclude(gl, ok && target_end(&gl->target, &gl->gpu, plan)))
        return false;
    glFlush();
    stats->sprites = gl->gpu.path == PATH_BASIC ? count_on_cpu(plan) : 0;
    stats->draw_calls = gl->draws.calls;
    stats->upload_bytes =
        gl->draws.resources.uploader.columns.sent_bytes + gl->draws.order.sent_bytes;
    return true;
}

// A slide is shown as it is, so it must not be translucent.
static bool gl_send(Backend *backend, const Plan *plan, Delivery *delivery) {
    Gl *gl = (Gl *)backend;
    Readback *readback = &gl->transfers[gl->transfers[0].fence != NULL];
    const GpuBuffer *shown = gl->gpu.path == PATH_BASIC ? NULL : &gl->draws.shown;
    if (gl->shared && delivery->destination == TO_WINDOW && !delivery->translucent)
        delivery->shared_texture = shared_shared_texture(gl->shared);
    bool ok = readback_begin(readback, &gl->gpu, &gl->target, plan, shown, delivery) &&
              densities_read(&gl->density.state, plan, delivery->image);
    if (conclude(gl, ok)) {
        delivery->readback = readback;
        return true;
    }
    readback_drop(readback);
    mem_release(delivery->shared_texture);
    delivery->shared_texture = NULL;
    return false;
}

static bool gl_arrived(const Delivery *delivery, double seconds) {
    return readback_wait(delivery->readback, seconds);
}

static bool gl_receive(Backend *backend, Delivery *delivery) {
    Gl *gl = (Gl *)backend;
    return conclude(gl, readback_end(delivery->readback, &gl->gpu, delivery));
}

static void leave_path(Gl *gl) {
    draws_clear(&gl->draws);
    gpu_finish(&gl->gpu);
}

static void gl_destroy(Backend *backend) {
    Gl *gl = (Gl *)backend;
    leave_path(gl);
    gpu_density_finish(&gl->density);
    if (gl->shared)
        shared_return(gl->shared, gl->shared_context);
    else
        offscreen_finish(&gl->offscreen);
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
        gl->gpu.eager = true;
        checked = check_backend(&gl->backend);
        if (checked || passed == PATH_BASIC)
            break;
        log_line("the GL driver fails a check with %s; stepping down to %s", NAMES[passed],
                 NAMES[passed - 1]);
        leave_path(gl);
        enter_path(gl, passed - 1);
    }
    gl->gpu.eager = setting_is("eager");
    return checked;
}

// A GPU comes first, even where the window is not on it, as over SSH.
static bool open_context(Gl *gl, const GlOptions *options, bool hardware_only, Error *error) {
    if (!options->shared)
        return offscreen_init(&gl->offscreen, hardware_only, options->gpu, error);
    if (shared_is_software(options->shared) &&
        offscreen_init(&gl->offscreen, true, options->gpu, error))
        return true;
    gl->shared = options->shared;
    gl->shared_context = shared_take(gl->shared);
    return gl->shared_context ||
           FAIL(error, ERROR_UNSUPPORTED, "no usable OpenGL: the window has no context to spare");
}

Backend *gl_backend_create(const GlOptions *options, bool hardware_only, Error *error) {
    Gl *gl = mem_zalloc(sizeof *gl);
    if (!gl)
        error_set_no_memory(error);
    if (!gl || !open_context(gl, options, hardware_only, error)) {
        mem_release(gl);
        return NULL;
    }
    gl->backend = (Backend){.draw = gl_draw,
                            .send = gl_send,
                            .arrived = gl_arrived,
                            .receive = gl_receive,
                            .destroy = gl_destroy};
    context_prepare();
    if (choose_path(gl))
        return &gl->backend;
    gl_destroy(&gl->backend);
    error_set(error, ERROR_UNSUPPORTED, "no usable OpenGL: the driver draws a test scene wrongly");
    return NULL;
}
